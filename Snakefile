# The pclda study: config → blocks of replicates → summaries → figures, tables and report.
#
# config/config.yaml             says what is run, unless --configfile names another study.
# workflow/rules/                says what each step reads, writes and runs. `snakemake -n -p` prints the commands.
# workflow/scripts/job.py        is the program that every rule runs.
# src/pclda/pipeline/steps.py    does the work of each rule, in a function with the rule's name.


include: "workflow/rules/common.smk"


rule all:
    default_target: True
    input:
        RECEIPTS / "verdict.json",


include: "workflow/rules/replicates.smk"
include: "workflow/rules/summaries.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/report.smk"


# A scenario's name is a target: it runs that scenario, and brings the report up to date.
for scenario in study.scenarios:

    rule:
        name:
            scenario
        input:
            rules.all.input,


study.name_targets(rules)


onstart:
    study.console.start()


onsuccess:
    study.console.finish()


onerror:
    study.console.fail()
