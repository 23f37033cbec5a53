#include "core/labels/anatomy.hpp"

#include <algorithm>
#include <sstream>

namespace tessera {
namespace {

enum class Category : std::uint8_t { organ, paired_organ, tissue, substance, finding };

struct Term {
  const char *meaning, *value;
  Category category = Category::organ;
  const char* other_names = "";  ///< In lower case and without spaces, as `Wording` has them.
};

constexpr std::array<Term, 52> terms{{
    {"Adrenal gland", "23451007", Category::paired_organ, "adrenal glndadrenal"},
    {"Aorta", "15825003"},
    {"Bladder", "89837001", Category::organ, "urinarybladder"},
    {"Blood vessel", "59820001", Category::tissue, "vessel vessels"},
    {"Bone", "272673000", Category::tissue, "bones"},
    {"Brain", "12738006"},
    {"Brain stem", "119238007"},
    {"Breast", "76752008", Category::paired_organ},
    {"Cerebellum", "113305005"},
    {"Cerebral gray matter", "40146001", Category::organ, "graymatter greymatter"},
    {"Cerebral white matter", "68523003", Category::organ, "whitematter"},
    {"Cerebrospinal fluid", "65216001", Category::substance, "csf"},
    {"Colon", "71854001"},
    {"Duodenum", "38848004"},
    {"Entire body", "38266002", Category::organ, "body external"},
    {"Esophagus", "32849002", Category::organ, "oesophagus"},
    {"Eye", "81745001", Category::paired_organ, "eyes"},
    {"Fat", "55603005", Category::tissue},
    {"Femur", "71341001", Category::paired_organ},
    {"Gallbladder", "28231008"},
    {"Heart", "80891009"},
    {"Hippocampus", "5366008", Category::paired_organ},
    {"Inferior vena cava", "64131007", Category::organ, "ivc"},
    {"Kidney", "64033007", Category::paired_organ, "kidneys"},
    {"Liver", "10200004"},
    {"Lung", "39607008", Category::paired_organ, "lungs"},
    {"Lymph node", "59441001"},
    {"Mandible", "91609006"},
    {"Muscle", "71616004", Category::tissue},
    {"Pancreas", "15776009"},
    {"Parotid gland", "45289007", Category::paired_organ, "parotid"},
    {"Portal vein", "32764006"},
    {"Prostate", "41216001"},
    {"Rectum", "34402009"},
    {"Skin", "39937001", Category::tissue},
    {"Skull", "89546000"},
    {"Small intestine", "30315005", Category::organ, "smallbowel"},
    {"Spinal cord", "2748008"},
    {"Spleen", "78961009"},
    {"Stomach", "69695003"},
    {"Thalamus", "42695009", Category::paired_organ},
    {"Thyroid", "69748006"},
    {"Trachea", "44567001"},
    {"Uterus", "35039007"},
    {"Vertebra", "51282000", Category::organ, "vertebrae"},
    {"Cyst", "367643001", Category::finding},
    {"Edema", "79654002", Category::finding, "oedema"},
    {"Necrosis", "6574001", Category::finding},
    {"Neoplasm", "108369006", Category::finding, "tumour tumor gtv metastasis"},
    {"Nodule", "27925004", Category::finding},
    {"Mass", "4147007", Category::finding},
    {"Lesion", "52988006", Category::finding, "lesions"},
}};

Code snomed(const char* value, const char* meaning) { return {value, "SCT", meaning}; }

Code code_of(Category category) {
  if (category == Category::tissue) return snomed("85756007", "Tissue");
  if (category == Category::substance) return snomed("91720002", "Body Substance");
  if (category == Category::finding) return snomed("49755003", "Morphologically Abnormal Structure");
  return snomed("91723000", "Anatomical Structure");
}

/// A name taken apart: its words in lower case, without numbers and the side.
struct Wording {
  std::vector<std::string> words;
  std::string together;
  Code side;

  explicit Wording(std::string name) {
    std::ranges::transform(name, name.begin(), [](unsigned char letter) {
      return letter < 0x80 && !std::isalpha(letter) ? ' ' : std::tolower(letter);
    });
    std::istringstream stream(name);
    for (std::string word; stream >> word;) {
      if (word == "left" || word == "l" || word == "lt") {
        side = snomed("7771000", "Left");
      } else if (word == "right" || word == "r" || word == "rt") {
        side = snomed("24028007", "Right");
      } else {
        words.push_back(word);
        together += word;
      }
    }
  }
};

bool is_called(const Term& term, const std::string& word) {
  const std::string names = " " + Wording(term.meaning).together + " " + term.other_names + " ";
  return !word.empty() && names.find(" " + word + " ") != std::string::npos;
}

}  // namespace

std::vector<std::string> anatomy_names() {
  std::vector<std::string> names;
  for (const Term& term : terms) {
    if (term.category != Category::paired_organ) {
      names.emplace_back(term.meaning);
      continue;
    }
    for (const char* side : {", left", ", right"}) names.push_back(std::string(term.meaning) + side);
  }
  return names;
}

Coding coding_of(const LabelStyle& style) {
  Coding plain{code_of(Category::tissue), code_of(Category::tissue)};
  if (!style.coding.type.value.empty() && style.coding.type.value != plain.type.value) return style.coding;
  const Wording name(style.name);
  for (const Term& term : terms) {
    const auto names_term = [&](const std::string& word) { return is_called(term, word); };
    const bool meant =
        term.category == Category::finding ? std::ranges::any_of(name.words, names_term) : names_term(name.together);
    if (meant)
      return {code_of(term.category), snomed(term.value, term.meaning),
              term.category == Category::paired_organ ? name.side : Code()};
  }
  return plain;
}

bool is_anatomical(const Coding& coding) {
  return coding.category.value == code_of(Category::organ).value || coding.category.value == "123037004";
}

}  // namespace tessera
