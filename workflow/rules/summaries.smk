# Also writes cells.csv for a simulation; datasets.csv, samples.csv, predictions.csv and features.csv for real data;
# and failures.csv and warnings.csv if there are any.
rule summarize:
    input:
        blocks=lambda job: [store.block(key) for key in plan.scenarios[job.scenario].blocks],
        datasets=lambda job: [store.description(key) for key in plan.scenarios[job.scenario].datasets],
    output:
        summary=store.results / "{scenario}" / "summary.csv",
        replicates=store.results / "{scenario}" / "replicates.csv",
        differences=store.results / "{scenario}" / "differences.csv",
    log:
        store.log("{scenario}.summary"),
    localrule: True
    conda:
        "../envs/jobs.yaml"
    params:
        command=lambda job: study.command(f"{job.scenario}.summary"),
    shell:
        "{params.command} >{log:q} 2>&1"


# Also writes slopes.csv, published.csv and an SVG, if the scenario asks for them.
rule present:
    input:
        rules.summarize.output,
    output:
        png=store.figures / "{scenario}.png",
        pdf=store.figures / "{scenario}.pdf",
        markdown=store.results / "{scenario}" / "table.md",
        latex=store.results / "{scenario}" / "table.tex",
    log:
        store.log("{scenario}.figure"),
    localrule: True
    conda:
        "../envs/jobs.yaml"
    params:
        command=lambda job: study.command(f"{job.scenario}.figure"),
    shell:
        "{params.command} >{log:q} 2>&1"


# A scenario's name is a target: it runs that scenario, and brings the report up to date.
for scenario in study.scenarios:

    rule:
        name:
            scenario
        input:
            rules.all.input,
