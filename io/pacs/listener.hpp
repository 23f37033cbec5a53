#pragma once

#include <future>

#include "io/pacs/association.hpp"

namespace tessera::pacs {

/// Takes the objects of one C-MOVE on the port `Server::own_port`, which is open for as long as this lives.
class Listener {
 public:
  /// `store` is called on another thread, as for `Association::get`. Throws Error if the port cannot be opened.
  Listener(const Server& server, const std::vector<Proposal>& kinds, Association& association,
           std::function<Uint16(DcmDataset&)> store);
  ~Listener();
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;

 private:
  class Receiver;

  Watchdog& watchdog_;
  Transport transport_;
  std::unique_ptr<Receiver> receiver_;
  std::future<void> receiving_;
};

}  // namespace tessera::pacs
