#pragma once

#include <QFrame>

#include "core/catalogue.hpp"
#include "ui/workflows/opening.hpp"

namespace tessera::ui {

/// What the window shows with nothing open: Open, the recent files and the samples.
class Welcome : public QFrame {
 public:
  Welcome(const Catalogue& catalogue, Files& files, Opening& opening,
          const std::function<void(const Sample&)>& open_sample);
};

}  // namespace tessera::ui
