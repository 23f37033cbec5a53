// The weights of the built-in networks, from a hub on the loopback address into an empty cache.
#include "io/formats/save.hpp"
#include "io/networks/hub.hpp"
#include "tests/app/program.hpp"
#include "tests/support/file_server.hpp"

namespace tessera::test {
namespace {

std::string published_dino() {
  Context context;
  return read_text(io::fetch_weights(network::dino_weights, context));
}

struct EmptyCache {
  explicit EmptyCache(const std::string& served_under = "/facebook/dinov2-small/resolve/")
      : hub(weights, served_under) {
    io::save({"", tissue_blocks({30, 20, 1}, 1)}, {}, folder / "picture.nii");
  }

  Program::Ending measure() const {
    return cli({"objects", folder / "picture.nii", "--features", "deep", "-o", folder / "out"});
  }
  static Program::Ending get() { return cli({"models", "get", "dinov2-small"}); }
  static std::string state() { return io::state_of(network::dino_weights); }

  std::string weights = published_dino();
  TemporaryFolder folder;
  FileServer hub;
  Variable cache{"HF_HUB_CACHE", folder / "hub"}, address{"HF_ENDPOINT", hub.address()}, online{"HF_HUB_OFFLINE", "0"};
};

}  // namespace

TEST_CASE_METHOD(EmptyCache, "weights are fetched on first use and said to be, and nothing of the image is sent") {
  CHECK_THAT(cli({"models", "list"}).out, ContainsSubstring("88.2 MB  Apache-2.0  not fetched"));
  const Program::Ending first = measure();
  require_success(first);
  CHECK_THAT(first.err, ContainsSubstring("fetching facebook/dinov2-small (88.2 MB, Apache-2.0)"));
  CHECK_THAT(measure().err, !ContainsSubstring("fetching"));
  REQUIRE(hub.requests().size() == 1);
  CHECK((hub.requests()[0].starts_with("GET ") && hub.requests()[0].size() < 250));
  // Where huggingface_hub looks for it.
  const io::Path repository = folder / "hub/models--facebook--dinov2-small";
  CHECK(std::filesystem::equivalent(repository / "snapshots" / network::dino_weights.commit / "model.safetensors",
                                    repository / "blobs" / network::dino_weights.sha256));
  write_text(repository / "blobs/config", "somebody else's");
  CHECK_THAT(cli({"models", "remove", "facebook/dinov2-small"}).out, ContainsSubstring("is removed"));
  CHECK(state() == "not fetched");
  CHECK(std::filesystem::exists(repository / "blobs/config"));
}

TEST_CASE_METHOD(EmptyCache, "a download that breaks off carries on, or starts again where the server cannot") {
  hub.takes_ranges = GENERATE(true, false);
  hub.hangs_up_at = 30'000'000;
  CHECK_THAT(get().err, ContainsSubstring("it ended after 30"));
  CHECK(state() == "not fetched");
  hub.hangs_up_at = SIZE_MAX;
  require_success(get());
  CHECK_THAT(hub.requests().at(1), ContainsSubstring("Range: bytes=30000000-"));
  CHECK(state() == "ready");
}

TEST_CASE("a mirror that has only the main branch serves too") {
  const EmptyCache mirrored("/resolve/main/");
  require_success(EmptyCache::get());
}

TEST_CASE_METHOD(EmptyCache, "weights that are cut, damaged or foreign are never used") {
  std::string damaged = weights;
  damaged[50'000'000] ^= 1;
  {
    const FileServer wrong(damaged);
    const Variable elsewhere("HF_ENDPOINT", wrong.address());
    CHECK_THAT(get().err, ContainsSubstring("its checksum is not that of facebook/dinov2-small"));
    CHECK(state() == "not fetched");
  }
  require_success(get());
  for (const auto& [content, cause] :
       {std::pair(weights.substr(0, 1000), "cut short"), {damaged, "damaged or another model"}}) {
    write_text(io::find_weights(network::dino_weights).value(), content);
    const Program::Ending ending = measure();
    CHECK(ending.status == 1);
    CHECK_THAT(ending.err, ContainsSubstring(cause) && ContainsSubstring("models get"));
  }
  require_success(get());
  CHECK(state() == "ready");
}

TEST_CASE_METHOD(EmptyCache, "offline nothing is asked of the hub, and a folder serves instead") {
  const Variable offline("HF_HUB_OFFLINE", "1");
  CHECK_THAT(measure().err, ContainsSubstring("HF_HUB_OFFLINE") && ContainsSubstring("--from FOLDER"));
  write_text(folder / "model.safetensors", weights);
  CHECK_THAT(cli({"models", "get", "sam2.1-hiera-tiny", "--from", folder.path()}).err,
             ContainsSubstring("another model"));
  require_success(cli({"models", "get", "dinov2-small", "--from", folder.path()}));
  CHECK(state() == "ready");
  CHECK(hub.requests().empty());
  CHECK(cli({"models", "get", "resnet"}).status == 2);
}

TEST_CASE("a command without a network does not load its runtime, and doctor says what there is") {
  const TemporaryFolder folder;
  const Variable trace("LD_DEBUG", "files");
  const Variable provider("TESSERA_CUDA_PROVIDER", folder.path());
  io::save({"", tissue_blocks({30, 20, 1}, 1)}, {}, folder / "picture.nii");
  CHECK_THAT(cli({"objects", folder / "picture.nii", "-o", folder / "out"}).err, !ContainsSubstring("onnxruntime"));
  const Program::Ending doctor = cli({"doctor"});
  CHECK_THAT(doctor.err, ContainsSubstring("onnxruntime"));
  CHECK_THAT(doctor.out, ContainsSubstring("without the CUDA provider"));
}

}  // namespace tessera::test
