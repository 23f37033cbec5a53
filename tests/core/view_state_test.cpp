#include "core/view/view_state.hpp"

#include "core/document/new_layers.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {
namespace {

struct TwoScans : ViewState {
  LayerId open(const std::string& name, Extent size) {
    Context context;
    return document.open(opened_layer({name, tissue_blocks(size, 1)}, context));
  }

  LayerId first = open("first", {20, 16, 10}), second = open("second", {8, 8, 8});
};

}  // namespace

TEST_CASE_METHOD(TwoScans, "each image keeps its own crosshair, inside its grid, also when the work is added again") {
  make_current(first);
  navigation.move_cursor({3, 99, -1});
  make_current(second);
  CHECK(navigation.cursor() == Voxel{4, 4, 4});
  make_current(first);
  CHECK(navigation.cursor() == Voxel{3, 15, 0});

  ViewState reopened;
  reopened.add(workspace());
  CHECK((reopened.source()->name == "first" && reopened.navigation.cursor() == Voxel{3, 15, 0}));
}

TEST_CASE_METHOD(TwoScans, "a selection and a preview end with their layer, and its image takes over") {
  make_current(first);
  const Labels blocks{as_labels(random_patches({20, 16, 10}, 3, 4, 1))};
  Layer labels = label_layer("blocks", blocks, measured_on(*source()));
  labels.source = first;
  const LayerId id = document.add(labels);
  make_current(id);
  select({{id, 1}});
  set_preview(labels);
  CHECK(shown().size() == 3);

  document.undo();
  CHECK((highlight().selected.empty() && current()->id == first));
  close(first);
  CHECK((preview() == nullptr && source_id() == second));
}

}  // namespace tessera::test
