#include "papiary/mpi/error_registry.hpp"

#include <array>
#include <atomic>
#include <new>
#include <set>
#include <stdexcept>
#include <string>

#include "mpi/helpers.hpp"

BOOST_AUTO_TEST_SUITE(error_registry)

using namespace papiary;
using namespace papiary::test;

struct MeshError : MpiError {
  using MpiError::MpiError;
};

struct OtherError : MpiError {
  using MpiError::MpiError;
};

BOOST_AUTO_TEST_CASE(thirty_classes_of_four_codes_register_and_throw_their_text) {
  const MpiErrorRegistry registry{"many"};
  for (int i = 0; i < 30; ++i) {
    const std::string name = std::to_string(i);
    const MpiErrorClass error_class = registry.add_class(name, "class " + name);
    BOOST_TEST(text_by_mpi(error_class.value()) == "class " + name);
    for (const char* letter : {"a", "b", "c", "d"}) {
      const std::string text = "text " + name + letter;
      const MpiErrorCode code = registry.add_code(error_class, name + letter, text);
      BOOST_TEST(class_by_mpi(code.value()) == error_class.value());
      BOOST_TEST(text_by_mpi(code.value()) == text);
      BOOST_TEST(refuses(error_class.value(), text, [&] { registry.check(code.value()); }));
    }
  }
  BOOST_TEST(registry.classes().size() == 30U);
  BOOST_TEST(registry.codes().size() == 120U);
}

BOOST_AUTO_TEST_CASE(a_code_and_its_exception_tell_their_names_text_and_class) {
  const MpiErrorRegistry registry{"solver"};
  const MpiErrorClass numeric = registry.add_class("numeric", "Numerical failure");
  const MpiErrorCode diverged = registry.add_code(numeric, "diverged", "The iteration diverged");
  BOOST_TEST(registry.name() == "solver");
  BOOST_TEST(numeric.name() == "numeric");
  BOOST_TEST(numeric.message() == "Numerical failure");
  BOOST_TEST(diverged.name() == "diverged");
  BOOST_TEST(diverged.message() == "The iteration diverged");
  BOOST_TEST((diverged.error_class() == numeric));

  const MpiError error{diverged, "step 12"};
  BOOST_TEST(error.message() ==
             "step 12: The iteration diverged [code solver.diverged, class solver.numeric]");
  BOOST_TEST(error.value() == diverged.value());
  BOOST_TEST(error.name() == "diverged");
  BOOST_TEST((error.code() == diverged));
  BOOST_TEST((std::error_code{diverged.value(), std::generic_category()} != diverged));
}

BOOST_AUTO_TEST_CASE(a_class_given_as_a_code_is_its_own_class) {
  const MpiErrorClass plain = MpiErrorRegistry{"bare"}.add_class("plain", "Plain failure");
  const MpiError error = checked(plain.value());
  BOOST_TEST((error.error_class() == plain));
  BOOST_TEST(error.message() == "Plain failure [class bare.plain]");
}

BOOST_AUTO_TEST_CASE(a_code_joins_a_predefined_class) {
  const MpiErrorCode code =
      MpiErrorRegistry{"io"}.add_code(MpiErrorClass{MPI_ERR_IO}, "checkpoint", "Bad checkpoint");
  BOOST_TEST(class_by_mpi(code.value()) == MPI_ERR_IO);
  BOOST_TEST(checked(code.value()).message() ==
             "Bad checkpoint [code io.checkpoint, class MPI_ERR_IO]");
}

BOOST_AUTO_TEST_CASE(a_code_joins_the_class_of_another_library) {
  const int theirs = add_foreign_class("Their class");
  const MpiErrorCode code = MpiErrorRegistry{"guest"}.add_code(MpiErrorClass{theirs}, "c", "Ours");
  BOOST_TEST(class_by_mpi(code.value()) == theirs);
  BOOST_TEST(code.error_class().message() == "Their class");
}

BOOST_AUTO_TEST_CASE(the_codes_of_another_library_keep_their_text_in_a_registered_class) {
  const MpiErrorClass ours = MpiErrorRegistry{"hosting"}.add_class<MeshError>("class", "Class");
  for (const char* text : {"Their first", "Their second"}) {
    const int theirs = add_foreign_code(ours.value(), text);
    BOOST_TEST(MpiErrorCode{theirs}.message() == text);
    BOOST_CHECK_THROW(check_mpi(theirs), MeshError);
  }
}

BOOST_AUTO_TEST_CASE(entries_are_found_by_name_and_value_in_their_own_registry_alone) {
  const MpiErrorRegistry registry{"lookup"};
  const MpiErrorClass io = registry.add_class("io", "Class");
  const MpiErrorCode second = registry.add_code(io, "io", "Code");
  const MpiErrorCode first = registry.add_code(io, "full", "Code");
  BOOST_TEST((registry.find_class("io") == io && registry.find_class(io.value()) == io));
  BOOST_TEST((registry.find_code("io") == second && registry.find_code(second.value()) == second));
  BOOST_TEST((registry.classes() == std::vector{io}));
  BOOST_TEST((registry.codes() == std::vector{first, second}));

  BOOST_TEST((!registry.find_class("full") && !registry.find_class(first.value())));
  BOOST_TEST((!registry.find_code("IO") && !registry.find_code(io.value())));
  BOOST_TEST(!registry.find_class(MPI_ERR_IO));
  const MpiErrorRegistry other{"other"};
  BOOST_TEST((!other.find_code("full") && !other.find_code(first.value())));
  BOOST_TEST((other.add_class("io", "Another class") != io));
}

BOOST_AUTO_TEST_CASE(a_library_that_starts_1000_times_uses_one_class_and_one_code) {
  std::set<int> values;
  for (int i = 0; i < 1000; ++i) {
    const MpiErrorRegistry registry{"restarted"};
    const MpiErrorClass error_class = registry.add_class<MeshError>("class", "Class");
    values.insert({error_class.value(), registry.add_code(error_class, "code", "Code").value()});
  }
  BOOST_TEST(values.size() == 2U);
}

BOOST_AUTO_TEST_CASE(a_name_refuses_another_text_class_or_type) {
  const MpiErrorRegistry registry{"clash"};
  const MpiErrorClass one = registry.add_class<MeshError>("one", "One");
  const MpiErrorClass two = registry.add_class("two", "Two");
  const MpiErrorCode code = registry.add_code(one, "code", "Code");
  BOOST_TEST(refuses(MPI_ERR_ARG, "clash.one already has the text \"One\"",
                     [&] { registry.add_class("one", "Uno"); }));
  BOOST_TEST(refuses(MPI_ERR_ARG, "clash.code already has the text \"Code\"",
                     [&] { registry.add_code(one, "code", "Other"); }));
  BOOST_TEST(refuses(MPI_ERR_ARG, "clash.code is already in the class clash.one",
                     [&] { registry.add_code(two, "code", "Code"); }));
  BOOST_TEST(refuses(MPI_ERR_ARG, "clash.one already throws another type",
                     [&] { registry.add_class<OtherError>("one", "One"); }));
  BOOST_TEST(text_by_mpi(code.value()) == "Code");
  BOOST_CHECK_THROW(check_mpi(code.value()), MeshError);
}

BOOST_AUTO_TEST_CASE(the_codes_of_a_typed_class_throw_that_type_from_the_callers_line) {
  const MpiErrorRegistry registry{"typed"};
  const MpiErrorClass mesh = registry.add_class("mesh", "Mesh failure");
  const MpiErrorCode tangled = registry.add_code(mesh, "tangled", "Tangled");
  registry.add_class<MeshError>("mesh", "Mesh failure");
  registry.add_class("mesh", "Mesh failure");

  const auto error = thrown_by<MeshError>([&] { registry.check(tangled.value()); });
  BOOST_TEST(error.where().line() == __LINE__ - 1U);
  BOOST_TEST(error.value() == tangled.value());
  BOOST_CHECK_THROW(check_mpi(mesh.value()), MeshError);
}

BOOST_AUTO_TEST_CASE(a_class_that_is_none_is_refused) {
  const MpiErrorRegistry registry{"orphan"};
  const int code = registry.add_code(registry.add_class("class", "Class"), "code", "Code").value();
  for (const int value : std::array<int, 6>{MPI_SUCCESS, -5, 9999, 0x4000007e, 0x400000fe, code}) {
    BOOST_TEST(refuses(MPI_ERR_ARG, "is not an error class",
                       [&] { registry.add_code(MpiErrorClass{value}, "lost", "Lost"); }));
  }
  BOOST_TEST(!registry.find_code("lost"));
}

BOOST_AUTO_TEST_CASE(a_name_that_could_be_misread_is_refused) {
  const MpiErrorRegistry registry{"names"};
  const std::string longest(MpiErrorRegistry::max_name_size, 'n');
  const std::pair<std::string, std::string_view> cases[] = {{"", "is empty"},
                                                            {"mesh ", "blank"},
                                                            {"a\nb", "control"},
                                                            {std::string{"a\0b", 3}, "control"},
                                                            {longest + "n", "limit is 255"}};
  for (const auto& bad : cases) {
    BOOST_TEST(refuses(MPI_ERR_ARG, bad.second, [&] { registry.add_class(bad.first, "Text"); }));
    BOOST_TEST(refuses(MPI_ERR_ARG, bad.second, [&] { MpiErrorRegistry{bad.first}; }));
  }
  BOOST_TEST(registry.classes().empty());
  for (const std::string& name : {longest, std::string{"my lib::größe.v2"}}) {
    BOOST_TEST(registry.add_class(name, "Text").name() == name);
  }
}

BOOST_AUTO_TEST_CASE(dots_in_names_do_not_merge_registries) {
  BOOST_TEST((MpiErrorRegistry{"a.b"}.add_class("c", "One") !=
              MpiErrorRegistry{"a"}.add_class("b.c", "Two")));
}

BOOST_AUTO_TEST_CASE(text_stays_whole_and_mpi_gets_what_it_holds) {
  const MpiErrorRegistry registry{"texts"};
  const MpiErrorClass error_class = registry.add_class("class", "");
  const std::size_t held = MPI_MAX_ERROR_STRING - 1;
  for (const std::string& text :
       {std::string{}, std::string{"100% %s %n größe\nnext line"}, std::string(held, 'x'),
        std::string(held + 1, 'y'), std::string(MpiErrorRegistry::max_text_size, 'z')}) {
    const MpiErrorCode code = registry.add_code(error_class, std::to_string(text.size()), text);
    BOOST_TEST(code.message() == text);
    BOOST_TEST(checked(code.value()).message().starts_with(text));
    BOOST_TEST(text_by_mpi(code.value()) == text.substr(0, held));
  }

  const std::string before(held - 1, 'x');
  BOOST_TEST(text_by_mpi(registry.add_code(error_class, "cut", before + "€").value()) == before);
}

BOOST_AUTO_TEST_CASE(text_past_the_limit_or_with_a_null_is_refused) {
  const MpiErrorRegistry registry{"bad texts"};
  BOOST_TEST(refuses(MPI_ERR_ARG, "65537 bytes, and the limit is 65536",
                     [&] { registry.add_class("long", std::string(65537, 'x')); }));
  BOOST_TEST(refuses(MPI_ERR_ARG, "null character",
                     [&] { registry.add_class("null", std::string_view{"a\0b", 3}); }));
  BOOST_TEST(registry.classes().empty());
}

BOOST_AUTO_TEST_CASE(registering_leaves_the_handlers_as_they_were) {
  const MpiErrorRegistry registry{"quiet"};
  registry.add_code(registry.add_class("class", "Class"), "code", "Code");
  BOOST_TEST(has_handler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL));
  BOOST_TEST(has_handler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL));
}

BOOST_AUTO_TEST_CASE(to_code_passes_on_success_and_a_returned_code) {
  const MpiErrorRegistry registry{"boundary"};
  BOOST_TEST(registry.to_code([] {}) == MPI_SUCCESS);
  BOOST_TEST(registry.to_code([]() -> int { return MPI_ERR_TAG; }) == MPI_ERR_TAG);
}

BOOST_AUTO_TEST_CASE(to_code_gives_a_failing_code_for_any_exception) {
  const MpiErrorRegistry registry{"boundary"};
  const MpiErrorCode code = registry.add_code(registry.add_class("class", "Class"), "code", "Code");
  const auto code_of = [&](auto thrown) { return registry.to_code([&] { throw thrown; }); };
  BOOST_TEST(code_of(MpiError{code, "step 12"}) == code.value());
  BOOST_TEST(code_of(MpiError{MpiErrorClass{MPI_ERR_IO}}) == MPI_ERR_IO);
  BOOST_TEST(code_of(MpiError{MpiErrorClass{MPI_SUCCESS}}) == MPI_ERR_UNKNOWN);
  BOOST_TEST(code_of(std::bad_alloc{}) == MPI_ERR_NO_MEM);
  BOOST_TEST(code_of(std::runtime_error{"any"}) == MPI_ERR_OTHER);
  BOOST_TEST(code_of(0) == MPI_ERR_UNKNOWN);
  BOOST_TEST(code_of(Error{{}, "an error whose value is 0"}) != MPI_SUCCESS);
}

BOOST_AUTO_TEST_CASE(the_message_that_to_code_last_caught_stays_with_its_thread) {
  const MpiErrorRegistry registry{"boundary"};
  const auto message_after = [&](auto function) {
    static_cast<void>(registry.to_code(function));
    return registry.last_error_message();
  };
  const std::string refusal = "tolerance must be positive";
  BOOST_TEST(message_after([&] { throw std::invalid_argument{refusal}; }) == refusal);
  on_another_thread([&] {
    BOOST_TEST(registry.last_error_message() == "");
    BOOST_TEST(message_after([] { throw 7; }) == "an exception that is not a std::exception");
  });
  BOOST_TEST(message_after([] {}) == refusal);
  BOOST_TEST(message_after([] { throw_with_cause(MpiError{MpiErrorClass{MPI_ERR_IO}}, "full"); }) ==
             "input or output failed [class MPI_ERR_IO]; caused by: full");
}

BOOST_AUTO_TEST_CASE(to_code_gives_each_category_one_class) {
  const MpiErrorRegistry registry{"boundary"};
  const auto code_of = [&](std::errc cause) {
    return registry.to_code([&] { throw Error{std::make_error_code(cause), "failed"}; });
  };
  const int busy = code_of(std::errc::device_or_resource_busy);
  BOOST_TEST(code_of(std::errc::device_or_resource_busy) == busy);
  BOOST_TEST(class_by_mpi(code_of(std::errc::timed_out)) == class_by_mpi(busy));
  BOOST_TEST(text_by_mpi(busy) == std::generic_category().message(EBUSY));

  const MpiError error = checked(busy);
  BOOST_TEST(error.error_class().name() == "generic");
  BOOST_TEST((error.code() == std::errc::device_or_resource_busy));
  BOOST_TEST((error.code() != std::errc::timed_out));
}

BOOST_AUTO_TEST_CASE(a_code_passes_through_a_callback_of_mpi) {
  static const MpiErrorRegistry registry{"callback"};
  static const MpiErrorCode code =
      registry.add_code(registry.add_class("class", "Class"), "no_copy", "Cannot be copied");
  const auto copy = [](MPI_Comm, int, void*, void*, void*, int*) {
    return registry.to_code([] { throw MpiError{code}; });
  };
  const auto erase = [](MPI_Comm, int, void*, void*) -> int { return MPI_SUCCESS; };
  int key = 0;
  MPI_Comm_create_keyval(copy, erase, &key, nullptr);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);

  const MpiErrorsReturn guard{};
  MPI_Comm duplicate = MPI_COMM_NULL;
  BOOST_TEST(checked(MPI_Comm_dup(MPI_COMM_SELF, &duplicate)).name() == "no_copy");
  MPI_Comm_delete_attr(MPI_COMM_SELF, key);
  MPI_Comm_free_keyval(&key);
}

BOOST_AUTO_TEST_SUITE_END()
