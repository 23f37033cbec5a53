#include "app/cli/console.hpp"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <iostream>
#include <thread>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace tessera::cli {
namespace {

bool on_terminal() { return isatty(STDERR_FILENO) != 0; }

void clear_bar() {
  if (on_terminal()) std::cerr << "\r\033[K";
}

}  // namespace

std::stop_token stop_on_interrupt() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  const std::stop_source source;
  std::thread([signals, source] {
    int signal = 0;
    sigwait(&signals, &signal);
    source.request_stop();
    // A second one does not wait for the clean-up.
    sigwait(&signals, &signal);
    _exit(130);
  }).detach();
  return source.get_token();
}

Context console_context(std::stop_token stop) {
  Context context;
  context.stop = std::move(stop);
  if (!on_terminal()) return context;
  context.on_progress = [last = Stopwatch()](const Progress& progress) mutable {
    if (last.milliseconds() < 50) return;
    last = {};
    const std::string bar(static_cast<std::size_t>(30 * std::clamp(progress.fraction, 0.0, 1.0)), '#');
    std::cerr << text("\r\033[K[{:<30}] {}", bar, progress.stage);
  };
  return context;
}

void say(const std::string& line) {
  std::string safe = line;
  std::ranges::replace_if(safe, [](unsigned char letter) { return letter < ' '; }, ' ');
  clear_bar();
  std::cerr << safe + '\n';
}

void warn(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) say("warning: " + warning);
}

void print(const std::string& lines) {
  clear_bar();
  if (!(std::cout << lines << std::flush)) throw Error("standard output cannot be written to");
}

std::string timing_text(const Outcome& outcome) {
  std::string lines;
  for (const Run& run : outcome.runs) {
    const Timing& time = run.timing;
    lines += run.device == Device::gpu ? text("  GPU {:>9}  {} (upload {}, compute {}, download {})\n",
                                              duration_text(time.total_ms), run.name, duration_text(time.upload_ms),
                                              duration_text(time.compute_ms()), duration_text(time.download_ms))
                                       : text("  CPU {:>9}  {}, {} thread{}\n", duration_text(time.total_ms), run.name,
                                              run.threads, run.threads == 1 ? "" : "s");
  }
  if (!outcome.agreement) return lines;
  return lines + text("  speed-up {:.1f}x; {}\n", outcome.runs[1].timing.total_ms / outcome.runs[0].timing.total_ms,
                      outcome.agreement->message);
}

}  // namespace tessera::cli
