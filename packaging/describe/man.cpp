#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <diorama/version.hpp>
#include <string_view>
#include <vector>

#include "describe.hpp"
#include "help.hpp"

namespace diorama::cli {
namespace {

/// Plain text as roff that prints the same characters. What stands between backquotes becomes bold.
std::string roff(std::string_view text) {
  std::string result;
  bool bold = false;
  for (const char letter : text) {
    if (letter == '\n') {
      if (!result.ends_with(".PP\n")) result += "\n.PP\n";
    } else if (letter == '`') {
      bold = !bold;
      result += bold ? "\\fB" : "\\fR";
    } else if (letter == '\\') {
      result += "\\e";
    } else if (letter == '-') {
      result += "\\-";
    } else if (letter == '\'') {
      result += "\\(aq";
    } else if (letter == '"') {
      result += "\\(dq";
    } else if (letter == '.' && (result.empty() || result.back() == '\n')) {
      result += "\\&.";
    } else {
      result += letter;
    }
  }
  return result;
}

std::string manHeading(const std::string& name, std::string_view summary) {
  std::string title = name;
  std::ranges::transform(title, title.begin(), [](unsigned char letter) { return std::toupper(letter); });
  // Without `.nh`, a word that the reader has to type could be broken over two lines.
  return fmt::format(".TH {} 1 \"\" \"Diorama {}\" \"Diorama Manual\"\n.nh\n.ad l\n.SH NAME\n{} \\- {}\n",
                     title, DIORAMA_VERSION, roff(name), roff(summary));
}

std::string manList(std::string_view title, const std::vector<Parameter>& rows) {
  if (rows.empty()) return {};
  std::string text = fmt::format(".SH {}\n", title);
  for (const Parameter& row : rows)
    text += fmt::format(".TP\n.B {}\n{}\n", roff(row.spelling), roff(row.help));
  return text;
}

}  // namespace

std::string programManPage() {
  std::string text = manHeading("diorama", "check, draw and edit 3D scenes");
  text += fmt::format(R"(.SH SYNOPSIS
.B diorama
COMMAND [ARGUMENTS]
.br
.B diorama
[COMMAND]
.B \-\-help
.br
.B diorama \-\-version
.SH DESCRIPTION
{}
A scene is a JSON file that can be written by hand; a command that changes one keeps its comments and layout.
.B diorama init
starts a project.
.SH COMMANDS
)",
                      roff(kProgramPurpose));
  for (const CommandGroup& group : commandGroups()) {
    text += fmt::format(".SS {}\n", group.heading);
    for (const Parameter& command : group.commands) {
      text += fmt::format(".TP 22\n.BR diorama\\-{} (1)\n{}\n", roff(command.spelling), roff(command.help));
    }
  }
  return text + fmt::format(R"(.SH EXIT STATUS
{}
.SH SEE ALSO
The manual, with the scene format and scripting, is installed in
.IR share/doc/diorama .
)",
                            roff(kExitStatusHelp));
}

std::string commandManPage(const Command& command) {
  std::string text = manHeading(fmt::format("diorama-{}", command.name), command.summary);
  text += fmt::format(".SH SYNOPSIS\n.B diorama {}\n{}\n", roff(command.name), roff(synopsis(command)));
  if (!command.details.empty()) text += fmt::format(".SH DESCRIPTION\n{}\n", roff(command.details));
  text += manList("ARGUMENTS", command.arguments);
  text += manList("OPTIONS", command.options);
  text += manList("SHARED OPTIONS", command.sharedOptions());
  if (!command.examples.empty()) text += ".SH EXAMPLES\n";
  for (const Example& example : command.examples) {
    if (!example.meaning.empty()) text += fmt::format("{}:\n", roff(example.meaning));
    text += fmt::format(".RS\n.B diorama {}\n.RE\n.sp\n", roff(example.line));
  }
  if (text.ends_with(".sp\n")) text.resize(text.size() - 4);
  return text + ".SH SEE ALSO\n.BR diorama (1)\n";
}

std::string editorManPage() {
  return manHeading("diorama-editor", "the windows of Diorama's editor and player") + R"(.SH SYNOPSIS
.B diorama\-editor
[\fB\-\-play\fR] [SCENE] [OPTIONS]
.SH DESCRIPTION
.B diorama edit
and
.B diorama play
start this program, and it takes their options.
.SH SEE ALSO
.BR diorama (1),
.BR diorama\-edit (1),
.BR diorama\-play (1)
)";
}

std::string modelConverterManPage() {
  return manHeading("diorama-import-model", "the converter of models for Diorama's imports") + R"(.SH SYNOPSIS
.B diorama\-import\-model
FILE
.SH DESCRIPTION
.B diorama import
starts this program to convert an FBX, OBJ, Collada, STL or PLY file with assimp.
It writes no file, and its output is meant for that command alone.
.SH SEE ALSO
.BR diorama (1),
.BR diorama\-import (1)
)";
}

}  // namespace diorama::cli
