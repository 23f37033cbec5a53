// The DICOM servers that the user has named. The window and the command line share the remembered ones.
#pragma once

#include <string>
#include <vector>

#include "io/file/path.hpp"

namespace tessera::pacs {

enum class Tls : std::uint8_t {
  automatic,  ///< Used if the server's port speaks it or ever has, or a certificate is named.
  required,
  off,
};

struct Server {
  std::string name{};
  std::string title{}, host{};  ///< Its application entity title, and where it is.
  int port = 104;
  std::string own_title = "TESSERA";
  Tls tls = Tls::automatic;
  std::string trusted{};  ///< A PEM file with its certificate or its authority's. Without, the system's count.
  std::string certificate{}, key{};  ///< The user's own PEM files, for a server that asks for them.
  bool move = false;                 ///< Retrieve by C-MOVE, and not by C-GET.
  int own_port = 11112;              ///< Where the server sends what is moved.
  int timeout_s = 30;                ///< Of silence.

  /// AET@HOST:PORT.
  std::string address() const;
  /// Its name, or else that.
  std::string label() const { return name.empty() ? address() : name; }
};

/// Throws UsageError, naming the part, unless it could be connected to.
void check(const Server& server);

/// A remembered server by its name, or any by AET@HOST:PORT. Throws UsageError for anything else.
Server server_named(const std::string& words);

/// Where the user's settings about servers are kept.
io::Path settings_folder();

/// Throws Error if their file is damaged.
std::vector<Server> remembered_servers();
/// In place of any with its name.
void remember(const Server& server);
void forget(const std::string& name);

}  // namespace tessera::pacs
