/* A Kokkos Tools library that prints each event as a line, and aborts where real tools would go wrong. */

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct { char name[64]; } Space;
typedef struct { bool requires_global_fencing, reserved[255]; } Settings;
typedef struct { void (*fence)(uint32_t), (*reserved[31])(void); } Actions;

static atomic_flag is_inside = ATOMIC_FLAG_INIT;
static bool is_running, fences_itself;
static Actions actions;
static uint64_t handles, open_handle;
static int open_regions, open_copies;

static void require(bool holds, const char *otherwise) {
    if (!holds) {
        fprintf(stderr, "tool: %s\n", otherwise);
        abort();
    }
}

#define EVENT(checks, ...)                                                 \
    require(!atomic_flag_test_and_set(&is_inside), "two threads at once"); \
    require(is_running, "an event outside init and finalize");             \
    checks;                                                                \
    printf("tool: " __VA_ARGS__);                                          \
    puts("");                                                              \
    fflush(stdout);                                                        \
    atomic_flag_clear(&is_inside)

static void require_quiet(void) { require(!open_handle && !open_copies, "an event inside a kernel or a copy"); }

void kokkosp_init_library(int position, uint64_t version, uint32_t count, void *devices) {
    require(!is_running && !count && !devices, "a bad init");
    is_running = true;
    fences_itself = getenv("TOOL_FENCES_ITSELF");
    EVENT(, "init %d %lu", position, version);
}

void kokkosp_request_tool_settings(uint32_t count, Settings *settings) {
    EVENT(, "settings %u %d", count, settings->requires_global_fencing);
    settings->requires_global_fencing = !fences_itself;
}

/* Tools declare this in both ways. */
#ifdef ACTIONS_BY_POINTER
void kokkosp_provide_tool_programming_interface(uint32_t count, Actions *given) {
    EVENT(actions = *given, "actions %u", count);
}
#else
void kokkosp_provide_tool_programming_interface(uint32_t count, Actions given) {
    EVENT(actions = given, "actions %u", count);
}
#endif

void kokkosp_parse_args(int count, char **arguments) {
    require(!arguments[count], "no end to the arguments");
    EVENT(, "arguments %d %s", count, count > 1 ? arguments[count - 1] : "-");
}

void kokkosp_finalize_library(void) {
    EVENT(require_quiet(); require(!open_regions, "a region outlives the run"), "finalize");
    is_running = false;
}

#define PAIR(name)                                                                                        \
    void kokkosp_begin_##name(const char *label, uint32_t device, uint64_t *handle) {                     \
        EVENT(require_quiet(); *handle = open_handle = ++handles, #name " %s on %08x", label, device);    \
    }                                                                                                     \
    void kokkosp_end_##name(uint64_t handle) {                                                            \
        if (fences_itself) actions.fence(0);                                                              \
        EVENT(require(handle == open_handle, "the wrong handle"); open_handle = 0, "end " #name);         \
    }
PAIR(parallel_for)
PAIR(parallel_reduce)
PAIR(parallel_scan)
PAIR(fence)

void kokkosp_push_profile_region(const char *name) { EVENT(require_quiet(); open_regions++, "push %s", name); }
void kokkosp_pop_profile_region(void) { EVENT(require_quiet(); require(open_regions--, "no region"), "pop"); }

#define MEMORY(verb)                                                                                  \
    void kokkosp_##verb##_data(Space space, const char *label, const void *address, uint64_t bytes) { \
        EVENT(require(address, "no address"), #verb " %s in %s, %lu", label, space.name, bytes);      \
    }
MEMORY(allocate)
MEMORY(deallocate)

void kokkosp_begin_deep_copy(Space to, const char *to_label, const void *to_address, Space from, const char *from_label,
                             const void *from_address, uint64_t bytes) {
    EVENT(require_quiet(); require(to_address != from_address, "one address"); open_copies++,
          "copy %s in %s <- %s in %s, %lu", to_label, to.name, from_label, from.name, bytes);
}

void kokkosp_end_deep_copy(void) { EVENT(require(open_copies--, "no copy"), "end copy"); }
