# Draws a scenario's figure, and writes its table and a paragraph on its design.
rule draw_scenario:
    input:
        tables=lambda job: study.tables(job.scenario),  # results/{scenario}/summary.csv and the rest, from summaries.smk
        stale=stale("{scenario}.figure"),
    output:
        png=report(FIGURES / "{scenario}.png", category="{scenario}"),
        pdf=FIGURES / "{scenario}.pdf",
        markdown=report(RESULTS / "{scenario}" / "table.md", category="{scenario}"),
        latex=RESULTS / "{scenario}" / "table.tex",
        design=RESULTS / "{scenario}" / "design.tex",
        receipt=RECEIPTS / "{scenario}.figure.json",
    log:
        LOGS / "{scenario}.figure.log",
    localrule: True
    conda:
        "../envs/jobs.yaml"
    params:
        program=PROGRAM,
        config=CONFIG,
    shell:
        "{params.program:q} draw_scenario {params.config:q} --scenario {wildcards.scenario}"
        " --input {input.tables:q} --output {output:q} --log {log:q}"


# Draws the figure as SVG, for a scenario that has `svg` among its `plot.formats`.
rule draw_svg:
    input:
        tables=lambda job: study.tables(job.scenario),
        stale=stale("{scenario}.svg"),
    output:
        svg=FIGURES / "{scenario}.svg",
        receipt=RECEIPTS / "{scenario}.svg.json",
    log:
        LOGS / "{scenario}.svg.log",
    localrule: True
    conda:
        "../envs/jobs.yaml"
    params:
        program=PROGRAM,
        config=CONFIG,
    shell:
        "{params.program:q} draw_svg {params.config:q} --scenario {wildcards.scenario}"
        " --input {input.tables:q} --output {output:q} --log {log:q}"
