#include "io/pacs/server.hpp"

#include <charconv>
#include <fstream>
#include <nlohmann/json.hpp>

#include "core/base/text.hpp"
#include "io/file/destination.hpp"

namespace tessera::pacs {

NLOHMANN_JSON_SERIALIZE_ENUM(Tls, {{Tls::automatic, "auto"}, {Tls::required, "required"}, {Tls::off, "off"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Server, name, title, host, port, own_title, tls, trusted, certificate,
                                                key, move, own_port, timeout_s)

namespace {

io::Path servers_file() { return settings_folder() / "servers.json"; }

void write_servers(const std::vector<Server>& servers) {
  const io::Path path = servers_file();
  io::about_file(path, [&] {
    std::filesystem::create_directories(path.parent_path());
    io::write_file(path, {nlohmann::json(servers).dump(2), "\n"});
  });
}

void check_title(const std::string& title, const char* whose) {
  const auto is_allowed = [](char letter) { return letter >= ' ' && letter <= '~' && letter != '\\'; };
  if (title.find_first_not_of(' ') == std::string::npos || title.size() > 16 || !std::ranges::all_of(title, is_allowed))
    throw UsageError(text("{} AE title must be 1 to 16 ASCII characters, without a backslash", whose));
}

}  // namespace

io::Path settings_folder() {
  const char* config = std::getenv("XDG_CONFIG_HOME");
  const char* home = std::getenv("HOME");
  const io::Path folder = config && *config != 0 ? io::Path(config) : io::Path(home ? home : ".") / ".config";
  return folder / "Tessera";
}

std::string Server::address() const { return text("{}@{}:{}", title, host, port); }

void check(const Server& server) {
  check_title(server.title, "the server's");
  check_title(server.own_title, "Tessera's own");
  const auto is_allowed = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '.' || letter == '-' || letter == '_';
  };
  if (server.host.empty() || !std::ranges::all_of(server.host, is_allowed))
    throw UsageError("the host must be a name or an IPv4 address");
  for (const int port : {server.port, server.own_port}) {
    if (port < 1 || port > 65535) throw UsageError("a port must be from 1 to 65535");
  }
  if (server.timeout_s < 1) throw UsageError("the time-out must be at least a second");
  if (server.certificate.empty() != server.key.empty())
    throw UsageError("a certificate of one's own needs its key, and a key its certificate");
}

Server server_named(const std::string& words) {
  const std::size_t at = words.rfind('@');
  const std::size_t colon = words.rfind(':');
  if (at == std::string::npos) {
    const std::vector<Server> servers = remembered_servers();
    const auto found = std::ranges::find(servers, words, &Server::name);
    if (found == servers.end())
      throw UsageError(text("no server is remembered as \"{}\"; give it as AET@HOST:PORT", words));
    return *found;
  }
  if (colon == std::string::npos || colon < at) throw UsageError(words + ": a server's address is AET@HOST:PORT");
  Server server{.title = words.substr(0, at), .host = words.substr(at + 1, colon - at - 1), .port = 0};
  const char* end = words.data() + words.size();
  if (std::from_chars(words.data() + colon + 1, end, server.port).ptr != end) server.port = 0;
  check(server);
  return server;
}

std::vector<Server> remembered_servers() {
  const io::Path path = servers_file();
  return io::about_file(path, [&] {
    if (!std::filesystem::exists(path)) return std::vector<Server>();
    return nlohmann::json::parse(std::ifstream(path)).get<std::vector<Server>>();
  });
}

void remember(const Server& server) {
  check(server);
  if (server.name.empty() || server.name.find('@') != std::string::npos)
    throw UsageError("a server needs a name, without an @");
  std::vector<Server> servers = remembered_servers();
  const auto same = std::ranges::find(servers, server.name, &Server::name);
  Server& kept = same == servers.end() ? servers.emplace_back() : *same;
  kept = server;
  for (std::string* file : {&kept.trusted, &kept.certificate, &kept.key}) {
    if (!file->empty()) *file = std::filesystem::absolute(*file);
  }
  write_servers(servers);
}

void forget(const std::string& name) {
  std::vector<Server> servers = remembered_servers();
  if (std::erase_if(servers, [&](const Server& server) { return server.name == name; }) == 0)
    throw UsageError(text("no server is remembered as \"{}\"", name));
  write_servers(servers);
}

}  // namespace tessera::pacs
