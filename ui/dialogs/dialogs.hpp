#pragma once

// Questions to the user. None blocks: each calls back if it is answered, and deletes itself.

#include <QDialog>
#include <functional>
#include <string>
#include <vector>
#include "io/formats/open.hpp"

namespace tessera::ui {

/// Shows `contents` over OK and Cancel.
QDialog& ask_with(QWidget* window, const QString& title, std::initializer_list<QWidget*> contents,
                  const std::function<void()>& accepted);

/// `chosen` gets band numbers, counted from 1, in the order that the user has given them.
void ask_for_bands(QWidget* window, const std::vector<std::string>& bands,
                   const std::function<void(std::vector<std::string>)>& chosen);

void ask_for_series(QWidget* window, const std::vector<io::ImageEntry>& found, bool anonymous,
                    const std::function<void(int index)>& chosen);

void show_tags(QWidget* window, const Provenance& provenance);
/// The keys of every action in the window, and what the mouse does.
void show_shortcuts(QWidget* window);
void show_lines(QWidget* window, const QString& title, const QStringList& lines);

void ask_for_number(QWidget* window, const QString& title, const QString& question,
                    const std::function<void(double)>& chosen);

/// For one line, which starts as `words`.
void ask_for_text(QWidget* window, const QString& title, const QString& words,
                  const std::function<void(const QString&)>& chosen);

/// Colours are 0xRRGGBB.
void ask_for_colour(QWidget* window, Colour start, const std::function<void(Colour)>& chosen);

}  // namespace tessera::ui
