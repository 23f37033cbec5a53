#include <array>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "core/base/text.hpp"
#include "core/task/command_line.hpp"
#include "cuda/gpu.hpp"
#include "io/diagnosis.hpp"

namespace tessera::cli {
namespace {

/// This program links no graphics library, so it asks the window's.
io::Finding opengl() {
  const io::Path window = std::filesystem::read_symlink("/proc/self/exe").replace_filename("tessera");
  if (!std::filesystem::exists(window))
    return {"OpenGL", "not tried: the window is not built", "`./run build` builds it."};
  if (!std::getenv("DISPLAY") && !std::getenv("WAYLAND_DISPLAY"))
    return {"OpenGL", "not tried: there is no display",
            "The window needs a desktop, or `ssh -X`; the command line needs neither."};
  // NOLINTNEXTLINE(bugprone-command-processor): the one word that varies is quoted
  const std::unique_ptr<FILE, int (*)(FILE*)> answer(popen((for_shell(window) + " --opengl 2>/dev/null").c_str(), "r"),
                                                     pclose);
  std::array<char, 256> line{};
  return io::opengl_finding(answer && std::fscanf(answer.get(), "%255[^\n]", line.data()) == 1 ? line.data() : "");
}

}  // namespace

void doctor() {
  for (const auto& [topic, found, advice] : io::diagnose(gpu::usual()->status(), opengl()))
    print(text("{:<9}{}\n{}", topic, found, advice.empty() ? "" : text("{:<9}-> {}\n", "", advice)));
}

}  // namespace tessera::cli
