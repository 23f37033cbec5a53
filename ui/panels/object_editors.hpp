// The controls of parameters that are about bands, objects and classes. `edited` is called when the user changes one.
#pragma once

#include "ui/panels/editors.hpp"

namespace tessera::ui {

/// A number for each band of the image on show, by its name.
Editor weights_editor(Model& model, const std::function<void()>& edited);

/// A line of text. It suggests the parameter's choices, or without any the fields of the image's vector layers.
Editor words_editor(const Parameter& parameter, Model& model, const std::function<void()>& edited);

/// A text from a file, or one that is typed.
Editor text_editor(const Parameter& parameter, Model& model, const std::function<void()>& edited);

/// The image's regions, unless other labels are chosen.
Editor objects_editor(const Parameter& parameter, Model& model, const std::function<void()>& edited);

}  // namespace tessera::ui
