#include "core/methods/change/findings.hpp"

#include "core/base/text.hpp"
#include "core/labels/class_map.hpp"
#include "core/labels/label_sums.hpp"

namespace tessera::change {

TaskResult result_of(const Findings& findings) {
  const LabelStyles legend{{unchanged, {"Unchanged", 0xB9BDC4, false}}, {changed, {"Changed", 0xF0382B}}};
  TaskResult out;
  out.products = {{"change", Labels{findings.map, legend, "Class"}}};
  out.figures = {{"changed_area", findings.changed_area},
                 {"compared_area", findings.compared_area},
                 {"area_unit", voxel_sides(findings.map).unit + "2"},
                 {"objects", findings.objects},
                 {"correlations", findings.correlations},
                 {"reliable", findings.doubt.empty()},
                 {"reason", findings.doubt}};
  out.summary = text("{} changed, which is {:.1f}% of what both dates show",
                     area_text(findings.changed_area, findings.map.geometry()),
                     100 * findings.changed_area / findings.compared_area);
  if (!findings.doubt.empty()) out.warnings.push_back(text("Not reliable: {}.", findings.doubt));
  return out;
}

}  // namespace tessera::change
