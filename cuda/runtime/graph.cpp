#include "cuda/runtime/graph.hpp"

#include <memory>

namespace tessera::gpu {

namespace {

thread_local cudaStream_t recording_stream = nullptr;

/// A stream of its own, because other threads may meanwhile free memory or fetch results on the GPU's.
class Recorder {
 public:
  Recorder() {
    check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
    check(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeRelaxed));
    recording_stream = stream_;
  }
  ~Recorder() {
    recording_stream = nullptr;
    if (!graph_) cudaStreamEndCapture(stream_, &graph_);
    if (graph_) cudaGraphDestroy(graph_);
    cudaStreamDestroy(stream_);
  }
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  std::shared_ptr<CUgraphExec_st> finish() {
    check(cudaStreamEndCapture(stream_, &graph_));
    cudaGraphExec_t ready = nullptr;
    check(cudaGraphInstantiate(&ready, graph_));
    return {ready, cudaGraphExecDestroy};
  }

 private:
  cudaStream_t stream_ = nullptr;
  cudaGraph_t graph_ = nullptr;
};

}  // namespace

cudaStream_t launch_stream() { return recording_stream ? recording_stream : current_device().stream; }

std::function<void()> recorded(const std::function<void()>& work) {
  Recorder recorder;
  work();
  return [graph = recorder.finish()] { check(cudaGraphLaunch(graph.get(), current_device().stream)); };
}

}  // namespace tessera::gpu
