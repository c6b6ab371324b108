/* class_commands.c: the diagnostic commands that list classes and their loaders. Each prints to memory with
 * the world stopped, so that nothing is defined, moved or unloaded meanwhile. */
#include "link/loader.h"
#include "link/strings.h"
#include "thread/safepoint.h"
#include "tools/commands.h"

/* Every class and interface, without arrays and primitive types. */
#define FOR_EACH_DEFINED(cls) \
    FOR_EACH_CLASS (cls)      \
        if (cls->file)

/* Loaders */

typedef struct Branch {
    const Object *loader; /* NULL for the boot loader */
    struct Branch *parent, *first_child, *next_sibling;
    VECTOR(const Class *) classes;
    size_t hidden_count, bytes;
} Branch;

/* The loaders that the VM has met, and their ancestors. */
typedef struct LoaderTree {
    Branch boot;
    Map others; /* by loader */
} LoaderTree;

static Branch *branch_of(LoaderTree *tree, const Object *loader)
{
    Branch *branch = loader ? map_get(&tree->others, loader) : &tree->boot;
    if (branch)
        return branch;
    Branch *parent = branch_of(tree, get_object(loader, offsets.ClassLoader_parent));
    branch = allocate(sizeof *branch);
    *branch = (Branch){loader, parent, .next_sibling = parent->first_child};
    map_put(&tree->others, loader, branch);
    return parent->first_child = branch;
}

/* Shows each parent before its children, and frees the children. */
static void walk_branch(const Order *order, Branch *branch, int depth,
                        void (*print)(const Order *, const Branch *, int depth))
{
    print(order, branch, depth);
    vector_free(&branch->classes);
    while (branch->first_child) {
        AUTO_FREE Branch *child = branch->first_child;
        branch->first_child = child->next_sibling;
        walk_branch(order, child, depth + 1, print);
    }
}

static void walk_loaders(const Order *order, void (*print)(const Order *, const Branch *, int depth))
{
    LoaderTree tree = {0};
    for (const Realm *realm = realms; realm; realm = realm->next)
        branch_of(&tree, decode(realm->loader->object))->bytes += realm->arena.size;
    FOR_EACH_DEFINED (cls) {
        Branch *branch = branch_of(&tree, decode(cls->loader->object));
        vector_push(&branch->classes, cls);
        branch->hidden_count += cls->hidden;
    }
    map_free(&tree.others);
    walk_branch(order, &tree.boot, 0, print);
}

static void print_loader_name(FILE *out, const Object *loader)
{
    AUTO_FREE char *name = loader ? string_to_utf8(get_object(loader, offsets.ClassLoader_name)) : NULL;
    if (name)
        fprintf(out, "\"%s\", ", name);
    fprintf(out, "%s\n", loader ? class_external_name(class_of(loader)) : "<bootstrap>");
}

static void print_tree_row(const Order *order, const Branch *branch, int depth)
{
    fprintf(order->out, "%*s+-- ", 4 * depth, "");
    print_loader_name(order->out, branch->loader);
    if (order_value(order, "show-classes")) {
        VECTOR_FOR_EACH (cls, &branch->classes)
            fprintf(order->out, "%*s%s\n", 4 * depth + 6, "", class_external_name(*cls));
    }
}

static void print_loader_tree(void *order)
{
    walk_loaders(order, print_tree_row);
}

static void print_statistics_row(const Order *order, const Branch *branch, int depth)
{
    fprintf(order->out, "0x%016zx  0x%016zx %8zu %8zu %11zu  ", (size_t)branch->loader,
            branch->parent ? (size_t)branch->parent->loader : 0, (size_t)branch->classes.count,
            branch->hidden_count, branch->bytes);
    print_loader_name(order->out, branch->loader);
}

static void print_loader_statistics(void *argument)
{
    const Order *order = argument;
    fprintf(order->out, "%-18s  %-18s %8s %8s %11s  Type\n", "ClassLoader", "Parent", "Classes", "Hidden",
            "Bytes");
    walk_loaders(order, print_statistics_row);
}

/* Classes */

static void print_classes(void *argument)
{
    const Order *order = argument;
    fprintf(order->out, "%-10s %10s %7s %7s  %-13s ClassName\n", "Address", "FileBytes", "Fields", "Methods",
            "State");
    FOR_EACH_DEFINED (cls) {
        fprintf(order->out, "0x%08x %10u %7u %7u  %-13s %s\n", low_pointer(cls), cls->file->length,
                cls->file->field_count, cls->file->method_count,
                class_is_initialized(cls) ? "initialized" : "uninitialized", class_external_name(cls));
    }
}

static void print_class_and_loader(FILE *out, const Class *cls)
{
    fprintf(out, cls->loader->object ? "%s/0x%016zx" : "%s/null", class_external_name(cls),
            (size_t)decode(cls->loader->object));
}

static void print_rails(FILE *out, int count)
{
    while (count-- > 0)
        fputs("|  ", out);
}

static void print_hierarchy_row(const Order *order, const Class *cls, int depth)
{
    print_rails(order->out, depth - 1);
    fputs(depth ? "|--" : "", order->out);
    print_class_and_loader(order->out, cls);
    fputs(class_is_interface(cls) ? " (intf)\n" : "\n", order->out);
    for (u32 i = 0; order_value(order, "-i") && i < cls->all_interface_count; i++) {
        print_rails(order->out, depth);
        fputs("implements ", order->out);
        print_class_and_loader(order->out, cls->all_interfaces[i]);
        fputc('\n', order->out);
    }
}

/* Returns the class's depth. */
static int print_with_ancestors(const Order *order, const Class *cls)
{
    int depth = cls->super ? print_with_ancestors(order, cls->super) + 1 : 0;
    print_hierarchy_row(order, cls, depth);
    return depth;
}

static void print_descendants(const Order *order, const Class *cls, int depth)
{
    for (const Class *child = cls->first_subclass; child; child = child->next_sibling) {
        print_hierarchy_row(order, child, depth + 1);
        print_descendants(order, child, depth + 1);
    }
    if (cls->super)
        return;
    FOR_EACH_DEFINED (other) { /* no list of subclasses has these */
        if (class_is_interface(other))
            print_hierarchy_row(order, other, 1);
    }
}

static void print_hierarchy(void *argument)
{
    const Order *order = argument;
    const char *name = order_value(order, "classname");
    FOR_EACH_DEFINED (cls) {
        if (name ? strcmp(name, class_external_name(cls)) != 0 : cls->super != NULL)
            continue;
        int depth = print_with_ancestors(order, cls);
        if (!name || order_value(order, "-s"))
            print_descendants(order, cls, depth);
    }
}

#define WHILE_STOPPED(name, print)                                       \
    static void name(const Order *order)                                 \
    {                                                                    \
        safepoint_run(order->self, "ListClasses", print, (void *)order); \
    }

WHILE_STOPPED(list_hierarchy, print_hierarchy)
WHILE_STOPPED(list_classes, print_classes)
WHILE_STOPPED(list_loader_statistics, print_loader_statistics)
WHILE_STOPPED(list_loaders, print_loader_tree)

/* clang-format off */
COMMANDS(class,
    {"VM.class_hierarchy", "Medium", "Print the tree of loaded classes, or the ancestors of one.", list_hierarchy,
     PARAMETERS(OPTIONAL_ARGUMENT("classname", "As in java.util.ArrayList"), SWITCH("-i", "With their interfaces"),
                SWITCH("-s", "With the subclasses of the named class"))},
    {"VM.classes", "Medium", "List the loaded classes.", list_classes, NO_PARAMETERS},
    {"VM.classloader_stats", "Medium", "Count the classes and metadata of each loader.", list_loader_statistics, NO_PARAMETERS},
    {"VM.classloaders", "Medium", "Print the tree of class loaders.", list_loaders,
     PARAMETERS(SWITCH("show-classes", "With the classes that each has defined"))});
/* clang-format on */
