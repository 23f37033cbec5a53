#pragma once

#include <QObject>
#include <QPointer>
#include <deque>
#include <functional>

namespace tessera::ui {

/// Calls its listeners in order, for as long as their owners live. Unlike Qt's signals it needs no generated code.
template <class... Arguments>
class Signal {
 public:
  void listen(QObject* owner, std::function<void(Arguments...)> listener) {
    listeners_.emplace_back(owner, std::move(listener));
  }

  void operator()(const Arguments&... arguments) const {
    // By index, because a listener may add another.
    for (std::size_t i = 0, count = listeners_.size(); i < count; ++i) {
      if (const auto& [owner, listener] = listeners_[i]; owner) listener(arguments...);
    }
  }

 private:
  std::deque<std::pair<QPointer<QObject>, std::function<void(Arguments...)>>> listeners_;
};

}  // namespace tessera::ui
