# What builds the Python package. It is apart from the toolchain, so that only those who want the package install it.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - nanobind=2
  - scikit-build-core
  - patchelf
  - pyelftools
  - numpy
