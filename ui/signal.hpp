#pragma once

#include <QObject>
#include <QPointer>
#include <functional>
#include <vector>

namespace tessera::ui {

/// Calls its listeners in order, for as long as their owners live. Unlike Qt's signals it needs no generated code.
template <class... Arguments>
class Signal {
 public:
  void listen(QObject* owner, std::function<void(Arguments...)> listener) {
    listeners_.emplace_back(owner, std::move(listener));
  }

  void operator()(const Arguments&... arguments) const {
    // A copy, because a listener may add another.
    for (const auto& [owner, listener] : std::vector(listeners_)) {
      if (owner) listener(arguments...);
    }
  }

 private:
  std::vector<std::pair<QPointer<QObject>, std::function<void(Arguments...)>>> listeners_;
};

}  // namespace tessera::ui
