// Demangles symbols, and shortens them to the names that a report stores.

#include "sampling/symbol_names.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <cstdlib>
#include <initializer_list>
#include <memory>
#include <papiary/papi/detail/names/spelling.hpp>

namespace command::sampling {
namespace {

constexpr std::size_t npos = std::string_view::npos;

// Takes the first of the words that `text` starts with off it.
bool take_any(std::string_view& text, std::initializer_list<std::string_view> words) {
  const auto* const word =
      std::ranges::find_if(words, [&](std::string_view one) { return text.starts_with(one); });
  if (word != words.end()) text.remove_prefix(word->size());
  return word != words.end();
}

// Drops an ending such as .cold or ._omp_fn.0, so that the parts which the compiler splits off
// count toward their function. Go has dots inside its names, so only known endings go.
std::string_view without_compilers_ending(std::string_view symbol) {
  for (std::size_t dot = symbol.find('.', 1); dot != npos; dot = symbol.find('.', dot + 1)) {
    std::string_view rest = symbol.substr(dot + 1);
    if (symbol.starts_with("_Z") || rest.find_first_of("0123456789") == 0 ||
        take_any(rest, {"cold", "constprop.", "isra.", "llvm.", "localalias", "lto_priv.",
                        "omp_outlined", "_omp_fn.", "part."}))
      return symbol.substr(0, dot);
  }
  return symbol;
}

// Takes the brackets that `text` starts with off it, with all inside them. Within round ones, < and
// > may be operators.
std::string_view take_brackets(std::string_view& text) {
  std::size_t end = 0;
  for (int round = 0, angle = 0; end < text.size() && (end == 0 || round + angle > 0); ++end) {
    const char letter = text[end];
    round += static_cast<int>(letter == '(' || letter == '[') -
             static_cast<int>(letter == ')' || letter == ']');
    if (round == 0) angle += static_cast<int>(letter == '<') - static_cast<int>(letter == '>');
  }
  const std::string_view taken = text.substr(0, end);
  text.remove_prefix(end);
  return taken;
}

// Takes the word "operator" off `text`, with the operator. A blank parts that from any template
// arguments, which could pass for more of it.
std::string take_operator(std::string_view& text) {
  const std::string_view start = text;
  text.remove_prefix(std::string_view{"operator"}.size());
  if (text.find_first_of(" \"") == 0) {
    text.remove_prefix(std::min(text.find('('), text.size()));  // As in `operator new`.
  } else if (!take_any(text, {"()", "[]", "->*", "->", "<=>", "<<=", ">>=", "<<", ">>", "&&", "||",
                              "++", "--"})) {
    text.remove_prefix(text.find('=', 1) == 1 ? 2 : 1);
  }
  const std::string name{start.substr(0, start.size() - text.size())};
  if (text.starts_with(" <")) text.remove_prefix(1);
  return text.starts_with('<') ? name + ' ' : name;
}

bool starts_with_operator(std::string_view text) {
  return take_any(text, {"operator"}) && text.find_first_of(" \"!%&(*+,-/<=>[^|~") == 0;
}

// The name without its parameters and its result. A function that returns a pointer to a function
// or an array has its name inside brackets, and keeps its whole signature.
std::string bare_name(const std::string_view demangled) {
  std::string name;
  for (std::string_view rest = demangled; !rest.empty();) {
    if (take_any(rest, {"(anonymous namespace)::"})) continue;
    if (name.ends_with('}') && take_any(rest, {"::operator()"})) continue;  // Of a lambda.
    if ((name.empty() || name.back() == ':') && starts_with_operator(rest)) {
      name += take_operator(rest);
    } else if (rest.front() == '<') {
      name += take_brackets(rest);
    } else if (rest.front() == '(' || rest.front() == '[') {
      const bool were_parameters = take_brackets(rest).front() == '(' && !name.empty();
      while (were_parameters && take_any(rest, {" const", " volatile", " &&", " &"})) {
      }
    } else {
      if (rest.front() == ' ') name.clear();  // That was the result's type.
      if (rest.front() != ' ') name += rest.front();
      rest.remove_prefix(1);
    }
  }
  return name.empty() ? std::string{demangled} : name;
}

}  // namespace

// GCC's demangler refuses a symbol of over 1024 bytes, which then stays as it is.
std::string function_name(std::string_view symbol) {
  constexpr std::size_t longest = 4000;
  std::string name{without_compilers_ending(symbol)};
  const std::unique_ptr<char, decltype(&std::free)> demangled{
      name.starts_with("_Z") ? abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr)
                             : nullptr,
      std::free};
  if (demangled) {
    name = bare_name(demangled.get());
  } else if (const std::size_t at = name.find("_MOD_"); at != npos && name.starts_with("__")) {
    name = name.replace(at, 5, "::").substr(2);  // As gfortran names a module's routine.
  }
  return name.size() > longest ? name.substr(0, longest) + "..." : name;
}

std::string mpi_call_name(std::string_view symbol) {
  std::string name = papiary::detail::lower_case(symbol);
  name.erase(0, name.find("mpi_") + 4);
  name.resize(std::min({name.find("_f08"), name.find('.'), name.find_last_not_of('_') + 1}));
  if (name.ends_with("_f")) name.resize(name.size() - 2);  // One of Open MPI's aliases.
  if (!name.empty()) name.front() = static_cast<char>(std::toupper(name.front()));
  return "MPI_" + name;
}

std::string library_name(std::string_view path) {
  std::string_view name = path.substr(path.rfind('/') + 1);
  name = name.substr(0, name.find(" (deleted)"));
  const std::size_t version = name.find(".so.");
  return std::string{version == npos ? name : name.substr(0, version + 3)};
}

}  // namespace command::sampling
