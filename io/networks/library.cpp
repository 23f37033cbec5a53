#include "io/networks/library.hpp"

#include <dlfcn.h>
#include <onnxruntime_cxx_api.h>

#include "core/base/text.hpp"
#include "core/task/command_line.hpp"
#include "io/networks/download.hpp"
#include "io/networks/environment.hpp"

namespace tessera::io {
namespace {

/// Its name has a version after it, and in the wheel a prefix too.
std::optional<Path> runtime_in(const Path& folder) {
  std::error_code ignored;
  for (const Path& file : std::filesystem::directory_iterator(folder, ignored)) {
    if (file.filename().string().find("onnxruntime.so") != std::string::npos) return file;
  }
  return {};
}

/// Libraries are never unloaded. Returns its version.
std::string load_runtime(const Path& file) {
  void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = library ? dlsym(library, "OrtGetApiBase") : nullptr;
  if (!entry) throw Error(dlerror());
  const OrtApiBase& base = *reinterpret_cast<const OrtApiBase* (*)()>(entry)();
  const OrtApi* api = base.GetApi(ORT_API_VERSION);
  if (!api) throw Error(text("ONNX Runtime {} is older than 1.{}", base.GetVersionString(), ORT_API_VERSION));
  Ort::InitApi(api);
  return base.GetVersionString();
}

std::string with_remedy(const std::string& cause) {
  return text("{}; add it with: {}", cause, cuda_provider_command());
}

RuntimeLibrary load_either_runtime() {
  // Its makers' builds report to them otherwise, before any call could turn that off.
  setenv("ORT_DISABLE_TELEMETRY", "1", 1);
  std::string objection = "networks need ONNX Runtime's CUDA provider to run on a GPU";
  try {
    if (const auto file = runtime_in(cuda_provider_folder() / "onnxruntime" / "capi")) return {load_runtime(*file), {}};
  } catch (const Error& error) {
    objection = text("the CUDA provider cannot be loaded ({})", error.what());
  }
  const auto own = runtime_in(library_folder());
  if (!own) throw Error("ONNX Runtime is missing. Install Tessera again, and keep its folder whole");
  return {load_runtime(*own), with_remedy(objection)};
}

std::string load_cuda_libraries() {
  if (!runtime_library().cuda_objection.empty()) return runtime_library().cuda_objection;
  if (std::ranges::count(Ort::GetAvailableProviders(), "CUDAExecutionProvider") == 0)
    return with_remedy(text("the runtime in {} has no CUDA provider", cuda_provider_folder().string()));
  // The provider asks for these by name alone, and so gets those that are loaded already.
  for (const Path place : {"cu13/lib/libcudart.so.13", "cu13/lib/libcublasLt.so.13", "cu13/lib/libcublas.so.13",
                           "cu13/lib/libcurand.so.10", "cu13/lib/libnvrtc.so.13", "cudnn/lib/libcudnn.so.9"}) {
    const Path beside = cuda_provider_folder() / "nvidia" / place;
    if (!dlopen((std::filesystem::exists(beside) ? beside : place.filename()).c_str(), RTLD_LAZY | RTLD_LOCAL))
      return with_remedy(text("the CUDA provider lacks {}", place.filename().string()));
  }
  return {};
}

}  // namespace

Path cuda_provider_folder() {
  return folder_in("TESSERA_CUDA_PROVIDER", folder_in("XDG_DATA_HOME", "~/.local/share") / "tessera" / "cuda");
}

std::string cuda_provider_command() {
  return text("pip install --upgrade --target {} 'onnxruntime-gpu[cuda,cudnn]==1.32.0'",
              for_shell(cuda_provider_folder()));
}

const RuntimeLibrary& runtime_library() {
  static const RuntimeLibrary library = load_either_runtime();
  return library;
}

const std::string& load_cuda_provider() {
  static const std::string objection = load_cuda_libraries();
  return objection;
}

}  // namespace tessera::io
