#include "tests/support/disk.hpp"

namespace tessera::test {

Contents contents_of(const std::filesystem::path& folder) {
  Contents contents;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) contents[entry.path().lexically_relative(folder)] = read_text(entry);
  }
  return contents;
}

Contents contents_without_temporaries(const std::filesystem::path& folder) {
  Contents contents = contents_of(folder);
  std::erase_if(contents, [](const auto& file) { return file.first.find(".part/") != std::string::npos; });
  return contents;
}

std::string differences(const Contents& a, const Contents& b) {
  std::string names;
  for (const auto& [name, content] : a) {
    if (!b.contains(name) || b.at(name) != content) names += name + " ";
  }
  for (const auto& file : b) {
    if (!a.contains(file.first)) names += file.first + " ";
  }
  return names;
}

FileSizeLimit::FileSizeLimit(std::size_t bytes, Then then)
    : handler_(std::signal(SIGXFSZ, then == Then::write_fails ? SIG_IGN : SIG_DFL)) {
  getrlimit(RLIMIT_FSIZE, &size_);
  getrlimit(RLIMIT_CORE, &core_);
  const rlimit size{bytes, size_.rlim_max};
  const rlimit no_core{0, core_.rlim_max};
  setrlimit(RLIMIT_FSIZE, &size);
  setrlimit(RLIMIT_CORE, &no_core);
}

FileSizeLimit::~FileSizeLimit() {
  setrlimit(RLIMIT_FSIZE, &size_);
  setrlimit(RLIMIT_CORE, &core_);
  std::signal(SIGXFSZ, handler_);
}

}  // namespace tessera::test
