rule check_theory:
    output:
        store.theory("{key}"),
    log:
        store.log("theory-{key}"),
    priority: 10  # about its seconds, as for a block
    conda:
        study.environment
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        job=study.job,
        spec=study.theory_spec,
    shell:
        "{params.job} claims.statements {params.spec:q} {output:q} 2>&1 | tee {log:q} >&2"


# Also writes published.csv, claims.csv and the joint tables, if the study has any.
rule write_report:
    input:
        plan=store.step("report"),
        results=study.reported,
    output:
        receipt=store.receipt("report"),
        page=store.results / "report.html",
        config=store.results / "config.resolved.yaml",
        versions=store.results / "versions.json",
    log:
        store.log("report"),
    localrule: True
    conda:
        study.environment
    params:
        job=study.job,
    shell:
        "{params.job} report.overview {input.plan:q} 2>&1 | tee {log:q} >&2"
