rule check_theory:
    output:
        verdicts=store.theory("{key}"),
    log:
        store.log("theory-{key}"),
    priority: 10  # about its seconds, as for a block
    conda:
        "../envs/jobs.yaml"
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        command=lambda job: study.command(f"theory-{job.key}"),
    shell:
        "{params.command} >{log:q} 2>&1"


# Also writes published.csv, claims.csv and the joint tables, if the study has any.
rule write_report:
    input:
        summaries=lambda _: expand(rules.summarize.output.summary, scenario=study.reported),
        figures=lambda _: expand(rules.present.output.png, scenario=study.reported),
        verdicts=lambda _: expand(rules.check_theory.output.verdicts, key=study.theory),
    output:
        page=store.results / "report.html",
        config=store.results / "config.resolved.yaml",
        versions=store.results / "versions.json",
        contents=store.results / "contents.txt",
    log:
        store.log("report"),
    localrule: True
    conda:
        "../envs/jobs.yaml"
    params:
        command=lambda _: study.command("report"),
    shell:
        "{params.command} >{log:q} 2>&1"
