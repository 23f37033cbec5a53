#pragma once

#include <QFrame>

#include "core/task/catalogue.hpp"
#include "ui/files.hpp"

namespace tessera::ui {

/// What the window shows with nothing open: Open, the recent files and the samples.
class Welcome : public QFrame {
 public:
  Welcome(const Catalogue& catalogue, Files& files, const std::function<void(const Sample&)>& open_sample);
};

}  // namespace tessera::ui
