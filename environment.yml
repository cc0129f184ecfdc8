# The Python side of avrkit. conda-forge has no avr-gcc or simavr, so afterwards run `avrkit setup`.
name: avrkit
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - gmpy2>=2.2
  - ipywidgets>=8.1
  - jupyterlab>=4.2
  - numpy>=1.26
  - pandas>=2.2
  - plotly>=6.0
  - pyelftools>=0.31
  - tqdm>=4.66
  - nbval>=0.11
  - pytest>=8
  - pytest-xdist>=3.5
  - pyyaml>=6
  - setuptools>=77
  - pip
  - pip:
      - --editable .
