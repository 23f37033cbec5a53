// Clang includes this cuRAND header in every CUDA file. Tessera does not install cuRAND, so the linter gets this.
