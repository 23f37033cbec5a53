#pragma once

#include "core/task/resources.hpp"

namespace tessera::test {

/// A GPU that does nothing but give this status.
class PretendGpu : public Gpu {
 public:
  explicit PretendGpu(GpuStatus status) : status_(std::move(status)) {}
  void start() override {}
  GpuStatus status() override { return status_; }
  Meter& memory() override { return meter_; }
  void forget_images() override {}
  Traffic traffic() const override { return {}; }

 private:
  GpuStatus status_;
  Meter meter_;
};

}  // namespace tessera::test
