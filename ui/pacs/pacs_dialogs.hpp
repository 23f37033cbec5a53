// Neither blocks. Closing one stops what it is doing.
#pragma once

#include "ui/workflows/opening.hpp"

namespace tessera::ui {

/// Searches a server, and opens the series that the user retrieves once they are all there.
void ask_to_retrieve(Model& model, Files& files, Opening& opening, QWidget* window);

/// Sends the DICOM objects that can be made of the work on the image on show, and gives the status of each.
void ask_to_send(Model& model, QWidget* window);

}  // namespace tessera::ui
