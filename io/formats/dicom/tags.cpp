#include "core/base/text.hpp"
#include "io/formats/dicom/dataset.hpp"
#include "io/formats/dicom/describe.hpp"
#include "io/formats/dicom/dicom.hpp"

namespace tessera::io {
namespace {

void add_rows(DcmObject& container, int depth, std::vector<TagRow>& rows) {
  constexpr std::size_t longest_value = 400;
  int items = 0;
  for (DcmObject* part = nullptr; (part = container.nextInContainer(part)) != nullptr;) {
    DcmTag tag = part->getTag();
    const bool item = part->ident() == EVR_item;
    TagRow row{depth,
               item ? "" : text("({:04X},{:04X})", tag.getGroup(), tag.getElement()),
               item ? text("Item {}", ++items) : tag.getTagName(),
               {}};
    if (row.name == DcmTag_ERROR_TagName) row.name = "Private";
    if (part->isLeaf())
      row.value = part->getLength() > longest_value ? count_text(part->getLength()) + " bytes"
                                                    : Tags(dynamic_cast<DcmItem*>(&container)).utf8(tag);
    rows.push_back(std::move(row));
    if (!part->isLeaf()) add_rows(*part, depth + 1, rows);
  }
}

}  // namespace

Identity identity_in(const Provenance& provenance) {
  DcmDataset header = parse_header(provenance.header);
  return identity_in(Tags(&header));
}

std::vector<TagRow> list_tags(const Provenance& provenance) {
  DcmDataset header = parse_header(provenance.header);
  std::vector<TagRow> rows;
  add_rows(header, 0, rows);
  return rows;
}

}  // namespace tessera::io
