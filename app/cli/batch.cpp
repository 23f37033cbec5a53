#include <future>

#include "app/cli/console.hpp"
#include "app/cli/manifest_case.hpp"
#include "core/base/text.hpp"
#include "core/cpu/memory.hpp"
#include "core/cpu/parallel.hpp"
#include "io/batch/ledger.hpp"
#include "io/export/save.hpp"

namespace tessera::cli {
namespace {

using Case = io::Manifest::Case;

class Batch {
 public:
  Batch(const io::Manifest& manifest, io::Path base, const io::Ledger& ledger, const DeviceFlags& devices,
        Context& context)
      : manifest_(manifest), base_(std::move(base)), ledger_(ledger), devices_(devices), context_(context) {}

  int failures = 0, done_before = 0;

  /// Each case is read while the one before it runs, unless they would compete for a limited memory.
  void run(const std::vector<const Case*>& cases) {
    const bool ahead = host_memory().read().limit == INT64_MAX;
    std::future<Loaded> next;
    for (std::size_t i = 0; i < cases.size(); ++i) {
      std::optional<Loaded> early = taken(std::move(next));
      context_.check();
      next = ahead && i + 1 < cases.size() ? std::async(std::launch::async, &Batch::load, this, cases[i + 1])
                                           : std::future<Loaded>();
      say(text("[{}/{}] {}: {}", i + 1, cases.size(), cases[i]->name, finish(*cases[i], std::move(early))));
    }
  }

 private:
  struct Loaded {
    CaseCommand parsed;
    std::string stamp;               ///< Of its files, before they were read.
    std::optional<Request> request;  ///< Unless it is done already.
  };

  Loaded load(const Case* one) const {
    Loaded loaded{command_for(*one, manifest_, base_), {}, {}};
    loaded.stamp = ledger_.stamp_of(loaded.parsed.files);
    if (ledger_.is_done(*one, loaded.stamp)) return loaded;
    Context quiet;
    quiet.stop = context_.stop;
    with_threads(usable_threads(devices_.threads),
                 [&] { loaded.request = read_request(*loaded.parsed.task, loaded.parsed.command, quiet); });
    return loaded;
  }

  /// A read that failed or is out of date is repeated in its turn: the case before may have written its input.
  std::optional<Loaded> taken(std::future<Loaded> reading) const try {
    if (!reading.valid()) return {};
    Loaded loaded = reading.get();
    if (loaded.stamp != ledger_.stamp_of(loaded.parsed.files)) return {};
    return loaded;
  } catch (const std::exception&) {
    return {};
  }

  /// Returns what became of the case.
  std::string finish(const Case& one, std::optional<Loaded> early) try {
    const Loaded loaded = early ? std::move(*early) : load(&one);
    if (!loaded.request) {
      ++done_before;
      return "done before";
    }
    ledger_.record_start(one);
    const Task& task = *loaded.parsed.task;
    std::string summary;
    with_threads(usable_threads(devices_.threads), [&] {
      const Outcome outcome = run_request(task, *loaded.request, devices_, context_);
      const auto files = io::save_outcome(task, *loaded.request, outcome, ledger_.folder_of(one), context_.stop,
                                          loaded.parsed.command.opening);
      ledger_.record_done(one, loaded.stamp, summary = outcome.result.summary, files, loaded.parsed.files);
    });
    return summary;
  } catch (const Cancelled&) {
    throw;
  } catch (const std::exception& error) {
    ++failures;
    return "failed: " + recorded_failure(one, user_message(error));
  }

  std::string recorded_failure(const Case& one, const std::string& cause) const try {
    ledger_.record_failure(one, cause);
    return cause;
  } catch (const Error& error) {
    return text("{}; and {}", cause, error.what());
  }

  const io::Manifest& manifest_;
  io::Path base_;
  const io::Ledger& ledger_;
  const DeviceFlags& devices_;
  Context& context_;
};

}  // namespace

void batch(const io::Path& manifest_file, const io::Path& folder, Shard shard, const DeviceFlags& devices,
           Context& context) {
  if (shard.count < 1 || shard.index < 0 || shard.index > shard.count)
    throw UsageError("--shard must be I/N with I from 1 to N");
  devices.prepare();
  io::Manifest manifest = io::read_manifest(manifest_file);
  warn(io::about_file(manifest_file, [&] { return drop_unknown_columns(manifest); }));
  if (const GpuStatus card = devices.options().gpu; devices.device == "gpu" && !card.available)
    throw Error("cannot run on a GPU: " + card.reason);
  const io::Ledger ledger(folder);
  io::protect_inputs(ledger.summary_file(), {manifest_file});

  std::vector<const Case*> cases;
  for (std::size_t i = (shard.index + shard.count - 1) % shard.count; i < manifest.cases.size(); i += shard.count)
    cases.push_back(&manifest.cases[i]);
  Batch work(manifest, manifest_file.parent_path(), ledger, devices, context);
  try {
    work.run(cases);
  } catch (const Cancelled&) {
    ledger.write_summary(manifest);
    throw;
  }
  ledger.write_summary(manifest);
  print(text("{} done, {} done before, {} failed: {}\n", std::ssize(cases) - work.failures - work.done_before,
             work.done_before, work.failures, ledger.summary_file().string()));
  if (work.failures > 0) throw io::FileError(manifest_file, text("{} of {} cases failed", work.failures, cases.size()));
}

}  // namespace tessera::cli
