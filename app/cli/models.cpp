#include "app/cli/models.hpp"

#include "app/cli/console.hpp"
#include "core/base/text.hpp"
#include "io/networks/hub.hpp"

namespace tessera::cli {
namespace {

struct ModelFlags {
  std::string name, from;

  /// Without a name, all.
  std::vector<network::Pretrained> chosen() const {
    return name.empty() ? std::vector(network::all_pretrained.begin(), network::all_pretrained.end())
                        : std::vector{network::pretrained_named(name)};
  }
};

void list_models(const ModelFlags& flags) {
  for (const network::Pretrained& weights : flags.chosen())
    print(text("{:<28}{:>7}  {:<12}{:<13}{}: {}\n", weights.name, bytes_text(weights.bytes), weights.licence,
               io::state_of(weights), weights.title, weights.purpose));
  print(text("They are kept in {}\n", io::hub_cache().string()));
}

void get_models(const ModelFlags& flags, Context& context) {
  for (const network::Pretrained& weights : flags.chosen()) {
    if (flags.from.empty() && !io::has_sound_weights(weights) && !io::is_hub_offline()) say(io::fetching_text(weights));
    const io::Path file =
        flags.from.empty() ? io::fetch_weights(weights, context) : io::import_weights(weights, flags.from);
    print(text("{} is ready: {}\n", weights.name, file.string()));
  }
}

}  // namespace

void add_models(CLI::App& app, Context& context) {
  const auto flags = std::make_shared<ModelFlags>();
  CLI::App& models = *app.add_subcommand("models", "Lists, fetches and removes the weights of the built-in networks.");
  models.require_subcommand(1);
  const auto add_name = [&](CLI::App* command, const char* help) {
    return command->add_option("name", flags->name, help)->type_name("");
  };

  CLI::App* list = models.add_subcommand("list", "Shows their sizes and licences, and which are on this computer.");
  add_name(list, "Only this one");
  list->callback([flags] { list_models(*flags); });

  CLI::App* get = models.add_subcommand("get", "Fetches them from Hugging Face, or checks those that are here.");
  CLI::Option* name = add_name(get, "Only this one, such as facebook/dinov2-small");
  get->add_option("--from", flags->from, "Take its model.safetensors from this folder instead")
      ->type_name("DIR")
      ->needs(name);
  get->callback([flags, &context] { get_models(*flags, context); });

  CLI::App* remove = models.add_subcommand("remove", "Removes one from this computer.");
  add_name(remove, "Such as facebook/dinov2-small")->required();
  remove->callback([flags] {
    const network::Pretrained& weights = network::pretrained_named(flags->name);
    print(text("{} {}\n", weights.name, io::remove_weights(weights) ? "is removed" : "was not on this computer"));
  });
}

}  // namespace tessera::cli
