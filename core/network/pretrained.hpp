// The published weights that Tessera knows.
#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace tessera::network {

/// The file model.safetensors of a repository on Hugging Face, as it was at one commit.
struct Pretrained {
  const char *name, *title, *purpose, *licence, *commit, *sha256;
  std::int64_t bytes;
};

inline constexpr Pretrained sam_weights{.name = "facebook/sam2.1-hiera-tiny",
                                        .title = "SAM 2.1",
                                        .purpose = "outlines from clicks and boxes",
                                        .licence = "Apache-2.0",
                                        .commit = "de431c4043854a71d8101e17995dfe596bf101a5",
                                        .sha256 = "48c14467e5cf9e51870511feb72c89688e82dd74523142c0538b663e193ac2a7",
                                        .bytes = 155'908'064};

inline constexpr Pretrained dino_weights{.name = "facebook/dinov2-small",
                                         .title = "DINOv2",
                                         .purpose = "deep features of objects",
                                         .licence = "Apache-2.0",
                                         .commit = "ed25f3a31f01632728cabb09d1542f84ab7b0056",
                                         .sha256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
                                         .bytes = 88'249'960};

inline constexpr std::array all_pretrained{sam_weights, dino_weights};

/// By its name, with or without the publisher. Throws UsageError, listing those that there are, for any other.
const Pretrained& pretrained_named(const std::string& name);

}  // namespace tessera::network
