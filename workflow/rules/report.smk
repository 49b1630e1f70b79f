# These rules cover the scenarios that were asked for, and any other whose replicates are all current.


# Writes one table for all the scenarios that have this `joint_table`.
rule join_tables:
    input:
        tables=lambda job: study.upstream_files(f"{job.name}.joint", "summary.csv"),
        stale=stale("{name}.joint"),
    output:
        markdown=report(RESULTS / "{name}.md", category="The study"),
        latex=RESULTS / "{name}.tex",
        receipt=RECEIPTS / "{name}.joint.json",
    log:
        LOGS / "{name}.joint.log",
    localrule: True
    conda:
        "../envs/jobs.yaml"
    params:
        program=PROGRAM,
        config=CONFIG,
        scenarios=arguments("{name}.joint"),  # --scenario gls_dimension gls_factors
    shell:
        "{params.program:q} join_tables {params.config:q} {params.scenarios:q}"
        " --input {input.tables:q} --output {output:q} --log {log:q}"


# Collects every scenario's comparison with published numbers in one file.
rule collect_published:
    input:
        tables=lambda job: study.upstream_files("published", "summary.csv"),
        stale=stale("published"),
    output:
        published=report(RESULTS / "published.csv", category="The study"),
        receipt=RECEIPTS / "published.json",
    log:
        LOGS / "published.log",
    localrule: True
    conda:
        "../envs/jobs.yaml"
    params:
        program=PROGRAM,
        config=CONFIG,
        scenarios=arguments("published"),  # --scenario dimension sample_size
    shell:
        "{params.program:q} collect_published {params.config:q} {params.scenarios:q}"
        " --input {input.tables:q} --output {output:q} --log {log:q}"


# Judges each claim of the theory, and writes its evidence and its verdict.
rule judge_claims:
    input:
        tables=lambda job: study.upstream_files("claims", "summary.csv"),
        theory=lambda job: study.upstream_files("claims", ".json"),  # from check_theory
        stale=stale("claims"),
    output:
        claims=report(RESULTS / "claims.csv", category="The study"),
        receipt=RECEIPTS / "claims.json",
    log:
        LOGS / "claims.log",
    localrule: True
    conda:
        "../envs/jobs.yaml"
    params:
        program=PROGRAM,
        config=CONFIG,
        scenarios=arguments("claims"),  # --scenario dimension sample_size
    shell:
        "{params.program:q} judge_claims {params.config:q} {params.scenarios:q}"
        " --input {input.tables:q} {input.theory:q} --output {output:q} --log {log:q}"


# Writes one page with all the results.
rule write_report:
    input:
        results=lambda job: study.upstream_files("report"),  # all that the other rules write for these scenarios
        stale=stale("report"),
    output:
        page=report(RESULTS / "report.html", category="The study"),
        config=RESULTS / "config.resolved.yaml",
        versions=RESULTS / "versions.json",
        contents=RESULTS / "contents.txt",
        receipt=RECEIPTS / "report.json",
    log:
        LOGS / "report.log",
    localrule: True
    conda:
        "../envs/jobs.yaml"
    params:
        program=PROGRAM,
        config=CONFIG,
        scenarios=arguments("report"),  # --scenario dimension sample_size
    shell:
        "{params.program:q} write_report {params.config:q} {params.scenarios:q}"
        " --input {input.results:q} --output {output:q} --log {log:q}"


# Fails if a method or a metric failed in every replicate. It comes last, so that the other results are written.
rule check_results:
    input:
        page=RESULTS / "report.html",
        stale=stale("verdict"),
    output:
        receipt=RECEIPTS / "verdict.json",
    log:
        LOGS / "verdict.log",
    localrule: True
    conda:
        "../envs/jobs.yaml"
    params:
        program=PROGRAM,
        config=CONFIG,
        scenarios=arguments("verdict"),  # --scenario dimension sample_size
    shell:
        "{params.program:q} check_results {params.config:q} {params.scenarios:q}"
        " --input {input.page:q} --output {output:q} --log {log:q}"
