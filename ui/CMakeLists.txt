add_library(tessera_ui INTERFACE)
