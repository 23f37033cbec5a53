#include "tests/bench/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/text.hpp"
#include "io/formats/raw/raw.hpp"
#include "tests/bench/bench.hpp"

namespace tessera::bench {

namespace fs = std::filesystem;

std::string beside_this_program(const char* name) { return fs::read_symlink("/proc/self/exe").replace_filename(name); }

double execute(Words words, const std::function<void(int)>& meanwhile) {
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  // This program loads all kernels at its start, which its commands must not inherit.
  std::vector<char*> variables;
  for (char** one = environ; *one; ++one) {
    if (!std::string_view(*one).starts_with("CUDA_MODULE_LOADING=")) variables.push_back(*one);
  }
  variables.push_back(nullptr);
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  for (const int stream : {1, 2}) posix_spawn_file_actions_addopen(&streams, stream, "/dev/null", O_WRONLY, 0);
  const Stopwatch watch;
  pid_t process = 0;
  int status = posix_spawnp(&process, arguments[0], &streams, nullptr, arguments.data(), variables.data());
  posix_spawn_file_actions_destroy(&streams);
  if (status == 0) {
    while (waitpid(process, &status, meanwhile ? WNOHANG : 0) == 0) meanwhile(process);
  }
  if (status != 0) throw Error(text("{} {} failed", words[0], words.size() > 1 ? words[1] : ""));
  return watch.milliseconds();
}

std::string as_file(const Image& image, const fs::path& stem) {
  const std::string raw = stem.string() + ".raw";
  std::string file = stem.string() + (image.size().z > 1 ? ".nii" : ".tif");
  io::write_raw(image, raw);
  execute({beside_this_program("tessera-cli"), "convert", raw, file});
  if (image.size().z == 1) return file;
  execute({"gzip", "-f", file});
  return file + ".gz";
}

}  // namespace tessera::bench
