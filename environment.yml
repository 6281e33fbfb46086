# conda env create -f environment.yml, from the project's folder.
name: labkit
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.15
  - ollama>=0.24
  - pip
  - pip:
      - --editable .[hub]  # pyproject.toml holds the pins.
      - hypothesis
      - pytest
