/// How a command describes itself. Each is one file in commands/, which registers it:
/// ```
/// const Registration kGreetCommand({
///     .name = "greet",
///     .group = Group::Look,
///     .summary = "Greet a node",
///     .opens = Opens::ForPlay,
///     .arguments = {kSceneArgument, {"[ADDRESS]", "The node to greet"}},
///     .options = {{"--times N", "How often"}},
///     .examples = {{"greet town.scene.json lamp1", "Greet one lamp"}},
///     .run = runGreet,
/// });
/// ```
#pragma once

#include <cstdint>
#include <diorama/result.hpp>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace diorama::cli {

class Arguments;

/// The heading under which `diorama --help` lists a command.
enum class Group : std::uint8_t { Look, Change, Share, Run };

/// A command that opens a world takes --frames, --input, --edit and more. This is its mode when none of
/// those three is given.
enum class Opens : std::uint8_t { Nothing, ForPlay, ForEdit };

/// Which cells of its world a command loads. With --around it is those near that point.
enum class Loads : std::uint8_t {
  Everything,
  /// It reads each by itself, and so has none loaded. If it plays frames, it has all.
  OneByOne,
  /// It does not take --around.
  AroundTheView
};

/// An argument or an option, spelt as the help shows it.
///
/// Arguments are `SCENE`, `[KEY]`, `SCENE...` or `[ADDRESS...]`. Options are `--strict`, `--depth N`,
/// `-o, --output OUT`, or `--root ADDRESS...` for one that may be repeated. Four names of values are
/// checked before the command runs: `N` is a whole number from 0, `N|software` that or the word, `WxH` a
/// size, and a list such as `X,Y,Z` that many finite numbers.
struct Parameter {
  std::string_view spelling;
  std::string_view help;
  /// For an option that must be given.
  bool required = false;

  /// `SCENE` or `--output`: the name by which Arguments knows it.
  std::string_view name() const;
  /// `-o`, or nothing.
  std::string_view shortName() const;
  /// `OUT`; nothing for a flag or an argument.
  std::string_view valueName() const;
  bool repeats() const { return spelling.find("...") != std::string_view::npos; }
};

inline constexpr Parameter kSceneArgument{"SCENE", "A scene, a keyed asset, a pack or a glTF file"};
/// For a command that needs the project but opens no world.
inline constexpr Parameter kProjectOption{
    "--project DIR", "The project's root (default: the nearest folder with diorama.project.json or .git)"};

struct Example {
  /// Without the program's name.
  std::string_view line;
  std::string_view meaning;
};

struct Command {
  std::string_view name;
  Group group = Group::Look;
  /// One line, with no full stop.
  std::string_view summary;
  /// Paragraphs for the command's own help, which wraps them.
  std::string_view details;
  Opens opens = Opens::Nothing;
  Loads loads = Loads::Everything;
  std::vector<Parameter> arguments;
  /// Its own. Every command also takes --json and --help.
  std::vector<Parameter> options;
  std::vector<Example> examples;
  /// A failure is reported and the exit status is 1, or 2 for one made by `wrongUsage`.
  Result<> (*run)(const Arguments& arguments) = nullptr;
  /// It runs until the user stops it, so it shows no progress.
  bool endless = false;

  /// The options that it shares with other commands.
  std::vector<Parameter> sharedOptions() const;
};

struct Registration {
  explicit Registration(Command command);
};

/// Every registered command, by name.
const std::map<std::string_view, Command>& commands();

inline constexpr std::string_view kUsageCode = "usage";
/// The command line itself makes no sense.
Failure wrongUsage(std::string message);

struct Size {
  int width = 0;
  int height = 0;
};

/// What the user typed, by the parameters' names: `arguments.text("SCENE")`, `arguments.has("--strict")`.
class Arguments {
 public:
  explicit Arguments(const Command& command) : command_(&command) {}

  const Command& command() const { return *command_; }
  bool has(std::string_view name) const { return !list(name).empty(); }
  /// Empty when it was not given.
  std::string text(std::string_view name) const;
  const std::vector<std::string>& list(std::string_view name) const;
  /// The values of an option `N`, `WxH` or `X,Y,…`; nothing when it was not given.
  std::optional<int> number(std::string_view name) const;
  std::optional<Size> size(std::string_view name) const;
  std::vector<double> numbers(std::string_view name) const;

  /// Appends those of these flags and options that were given, as words for another program.
  void passOn(std::vector<std::string>& words, std::initializer_list<const char*> flags,
              std::initializer_list<const char*> options) const;

  /// For the parser. It refuses a value that does not fit the parameter.
  Result<> add(const Parameter& parameter, std::string value);

 private:
  const Command* command_;
  std::map<std::string, std::vector<std::string>, std::less<>> values_;
};

}  // namespace diorama::cli
