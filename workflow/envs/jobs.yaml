# The jobs run in this environment under `--sdm conda`. They bring pclda's code with them, and need no Snakemake.
channels:
  - conda-forge
dependencies:
  - python>=3.11,<3.14
  - jinja2>=3.1
  - matplotlib-base>=3.10
  - numpy>=2.0.2
  - openpyxl>=3.1
  - pandas>=2.2.3
  - pooch>=1.8.2
  - psutil>=5.9.5
  - pydantic>=2.11
  - pylatexenc>=2.10
  - pyyaml>=6.0.2
  - rdata>=1.0
  - scikit-learn>=1.6
  - scipy>=1.14.1
  - tqdm>=4.66
  - pip
  - pip:
      - latex2mathml>=3.78  # conda-forge has an older version
