// What a batch says of all its cases together: one table of their labels, and one page to check them on.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "io/file/destination.hpp"
#include "io/jobs/cases/reviews.hpp"

namespace tessera::io {

constexpr const char* summary_name = "summary.csv";
constexpr const char* cohort_table_name = "cohort-labels.csv";
constexpr const char* cohort_page_name = "cohort.html";

/// A number by which cases can be compared.
struct Measure {
  double value = 0;
  std::string table{};  ///< For a label's size: the file that it is from. Its absence from that is worth knowing.
  bool is_size = false;
  std::optional<double> expected{};  ///< For a size, once it has been judged.
};

/// One way in which a case stands out from the others.
struct Oddity {
  double doubt = 0;  ///< In robust deviations.
  std::string words;
};

/// A file of labels that has been edited. All are named from the case's folder.
struct Correction {
  std::string labels, outdated_table;
  std::string table, picture;  ///< Empty if they could not be made.
};

struct CaseState {
  std::string name, task, input, status, message;  ///< For a recipe the task is its name.
  std::vector<std::string> warnings{};
  std::vector<std::string> files{};  ///< From its own folder.
  bool reliable = true;
  std::map<std::string, Measure> measures{};  ///< By a name for people.
  std::vector<Oddity> oddities{};             ///< The worst first.
  std::vector<Correction> corrections{};
  Review review{};
};

/// Joins the cases' tables of labels into one long one, and adds the sizes of their labels to their measures.
/// Their folders lie beside the file.
void write_cohort_table(std::vector<CaseState>& cases, const Destination& to);

/// Gives an oddity to each case with a measure far from those of the same task, or without a label that nearly all
/// have. Sizes are judged against the case's other labels, and left against right. It takes five cases to tell.
void find_outliers(std::vector<CaseState>& cases);

/// Failures come first, then unreliable results and the worst few outliers.
void write_cohort_page(const std::vector<CaseState>& cases, const Destination& to);

}  // namespace tessera::io
