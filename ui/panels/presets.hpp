#pragma once

#include <QPushButton>

#include "core/document/layer.hpp"

namespace tessera::ui {

/// Whether its values may be Hounsfield units.
bool takes_presets(const Layer& layer);

/// A button with a menu of CT windows, which the user can add to, change and delete. They are kept in the settings.
QPushButton* make_preset_button(const std::function<Interval()>& current, const std::function<void(Interval)>& chosen);

}  // namespace tessera::ui
