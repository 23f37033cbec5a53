#include "core/document/document.hpp"

#include "core/document/reruns.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {

TEST_CASE("a second run on the same inputs replaces a task's layers, and undo brings the first back") {
  Document document;
  const Image image = tissue_blocks({20, 16, 8}, 1);
  const LayerId source = document.add({.name = "scan", .image = image});
  const auto classes = [&](int count) {
    std::vector<Layer> layers = layers_from("bcfcm", image, {{"classes", count}});
    mark_inputs(layers, fingerprint_of_inputs({"scan"}));
    return layers;
  };
  const LayerId first = document.add_results(source, "bcfcm", classes(3));
  const LayerId second = document.add_results(source, "Another title", classes(4));
  CHECK(document.layers().size() == 4);
  CHECK(document.find(first) == nullptr);
  document.undo();
  CHECK(document.find(second) == nullptr);
  CHECK(document.find(first)->styles().size() == 3);
  document.redo();
  CHECK(document.find(second)->styles().size() == 4);

  document.remove(source);
  CHECK(document.layers().empty());
  document.undo();
  CHECK(document.family(source).size() == 4);
}

TEST_CASE("a gesture is one step of the history") {
  Document document;
  const LayerId id = document.add({.name = "a", .image = Image::zeros(SampleType::uint8, {2, 2, 1})});
  {
    const Document::Gesture gesture(document, "Rename");
    for (const char* name : {"b", "c", "d"}) document.set({}, id, &Layer::name, name);
  }
  CHECK(document.undo_name() == "Rename");
  document.undo();
  CHECK(document.find(id)->name == "a");
  document.redo();
  CHECK(document.find(id)->name == "d");
}

TEST_CASE("the history forgets its oldest steps when it is full") {
  Document document(2500);
  for (int i = 0; i < 10; ++i)
    document.remove(document.add({.name = "a", .image = Image::zeros(SampleType::uint8, {1000, 1, 1})}));
  CHECK(document.history_size() == 2000);
}

}  // namespace tessera::test
