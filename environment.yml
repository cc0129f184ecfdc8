# The Python side of avrkit. conda-forge has no avr-gcc or simavr, so afterwards run `avrkit setup`.
name: avrkit
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - amaranth>=0.5.4,<0.6
  - anywidget>=0.9
  - charset-normalizer>=3.3
  - cryptography>=42
  - gmpy2>=2.2
  - ipywidgets>=8.1
  - jupyterlab>=4.2
  - numpy>=2.0
  - pandas>=2.2
  - plotly>=6.0
  - pyelftools>=0.32
  - pylatexenc>=2.10
  - reportlab>=4.0
  - tqdm>=4.66
  - beautifulsoup4>=4.12
  - hypothesis>=6.100
  - latex2mathml>=3.77
  - mistune>=3
  - nbgrader>=0.9.3
  - nbval>=0.11
  - playwright-python>=1.45
  - pytest>=8
  - pytest-xdist>=3.5
  - pyyaml>=6
  - setuptools>=77
  - pip
  - pip:
      - ziamath>=0.11
      - --editable .
