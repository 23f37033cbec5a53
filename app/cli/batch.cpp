#include <future>

#include "app/cli/console.hpp"
#include "app/cli/manifest_case.hpp"
#include "core/base/text.hpp"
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

  /// Each case is read while the one before it runs.
  void run(const std::vector<const Case*>& cases) {
    std::future<Loaded> next;
    for (std::size_t i = 0; i < cases.size(); ++i) {
      std::future<Loaded> current = i == 0 ? load(*cases[i]) : std::move(next);
      current.wait();
      context_.check();
      next = i + 1 < cases.size() ? load(*cases[i + 1]) : std::future<Loaded>();
      say(text("[{}/{}] {}: {}", i + 1, cases.size(), cases[i]->name, finish(*cases[i], std::move(current))));
    }
  }

 private:
  struct Loaded {
    CaseCommand parsed;
    std::optional<Request> request;  ///< Unless it is done already.
  };

  std::future<Loaded> load(const Case& one) const {
    return std::async(std::launch::async, [this, &one] {
      Loaded loaded{command_for(one, manifest_, base_), {}};
      if (ledger_.is_done(one, loaded.parsed.files)) return loaded;
      Context quiet;
      quiet.stop = context_.stop;
      with_threads(usable_threads(devices_.threads),
                   [&] { loaded.request = read_request(*loaded.parsed.task, loaded.parsed.command, quiet); });
      return loaded;
    });
  }

  /// Returns what became of the case.
  std::string finish(const Case& one, std::future<Loaded> loading) {
    try {
      const Loaded loaded = loading.get();
      if (!loaded.request) {
        ++done_before;
        return "done before";
      }
      ledger_.forget(one);
      std::string summary;
      with_threads(usable_threads(devices_.threads), [&] {
        summary = run_and_save(*loaded.parsed.task, *loaded.request, ledger_.folder_of(one), devices_, context_)
                      .result.summary;
      });
      ledger_.record_done(one, loaded.parsed.files, summary);
      return summary;
    } catch (const Cancelled&) {
      throw;
    } catch (const std::exception& error) {
      ++failures;
      return "failed: " + recorded_failure(one, user_message(error));
    }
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
