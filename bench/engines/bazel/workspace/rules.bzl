"""Libraries whose output lists the sources of all that they depend on."""

Sources = provider(fields = ["files"])

def _library(ctx):
    files = depset(ctx.files.srcs, transitive = [dep[Sources].files for dep in ctx.attr.deps])
    listing = ctx.actions.declare_file(ctx.label.name + ".list")
    ctx.actions.write(listing, ctx.actions.args().add_all(files))
    return [Sources(files = files), DefaultInfo(files = depset([listing]))]

library = rule(_library, attrs = {"srcs": attr.label_list(allow_files = True), "deps": attr.label_list()})

def libraries(number):
    """Twenty of them, each on top of its forerunner and of two in earlier packages."""
    for index in range(20):
        deps = {"//p%d:l%d" % (number // divisor, index): 0 for divisor in (2, 3) if number}.keys()
        library(
            name = "l%d" % index,
            srcs = native.glob(["*.txt"]),
            deps = deps + ([":l%d" % (index - 1)] if index else []),
            visibility = ["//visibility:public"],
        )
