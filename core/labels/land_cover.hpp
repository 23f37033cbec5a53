#pragma once

#include "core/labels/label_style.hpp"

namespace tessera {

/// A class of a map, in the colour that maps give it if its name is that of a common cover. With no name it is "Class
/// 7".
LabelStyle class_style(Label number, const std::string& name);

}  // namespace tessera
