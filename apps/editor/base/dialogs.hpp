/// Questions and notices. Their text is never read as markup.
#pragma once

#include <QString>
#include <QStringList>
#include <diorama/result.hpp>
#include <string>

class QWidget;

namespace diorama::editor {

/// The index of the answer chosen. Enter chooses the `suggested` one, and Escape the last.
int ask(QWidget* parent, const QString& question, const QString& detail, const QStringList& answers,
        int suggested = 0);
/// The first few, one a line, each with its place.
QString describe(const Diagnostics& problems);
void showError(QWidget* parent, const QString& summary, const Error& error);
/// Empty when the user cancels.
QString askText(QWidget* parent, const QString& title, const QString& label, const QString& initial = {});
/// A path that ends in .scene.json or .json; empty when the user cancels.
std::string askScenePath(QWidget* parent, const QString& title, const std::string& suggestion);

}  // namespace diorama::editor
