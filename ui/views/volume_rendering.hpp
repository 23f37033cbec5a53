#pragma once

#include <vtkSmartPointer.h>
#include "core/document/layer.hpp"
#include "core/image/crop.hpp"

#include <vtkVolume.h>

namespace tessera::ui {

enum class Rendering : std::uint8_t { none, by_window, bone, soft_tissue, lungs, largest_value };
constexpr std::array rendering_names{"No volume",      "By the window", "CT bone",
                                     "CT soft tissue", "CT lungs",      "Largest value"};

/// One image as a volume for VTK, which reads its samples where they are.
class VolumeRendering {
 public:
  explicit VolumeRendering(Image frame);

  bool shows(const Image& frame) const { return frame.bytes().data() == frame_.bytes().data(); }
  void set_up(Rendering rendering, Interval window, Box crop) const;
  vtkVolume* volume() const { return volume_; }

 private:
  Image frame_;
  vtkSmartPointer<vtkVolume> volume_;
};

}  // namespace tessera::ui
