# This script runs a user's R method. It answers the requests of r_session.py until its input is closed.
#
# A request is three doubles (its kind, the number of a fitted classifier, and a count of arrays) and then the arrays.
# An answer has five parts, each after its length in bytes: numbers, an error, warnings, files read, and packages loaded.
# With an error, the only number says whether memory or disk has run out.

local({
  pipes <- file.path("/dev/fd", commandArgs(trailingOnly = TRUE))
  requests <- file(pipes[1], "rb", raw = TRUE)
  answers <- file(pipes[2], "wb", raw = TRUE)
  user <- globalenv()
  models <- new.env()
  # With these messages, R, its compiled packages and the system say that memory or disk has run out.
  exhaustion <- c(
    "cannot allocate vector of size %0.1f Gb", "cannot allocate vector of size %0.1f Mb",
    "cannot allocate vector of size %0.f Kb", "cannot allocate memory block of size %0.f Tb",
    "memory exhausted (limit reached?)", "vector memory exhausted (limit reached?)",
    "cons memory exhausted (limit reached?)", "vector memory limit of %0.1f %s reached, see mem.maxVSize()",
    "'R_Calloc' could not allocate memory (%.0f of %u bytes)", "'R_Realloc' could not re-allocate memory (%.0f bytes)",
    "could not allocate memory (%u Mb) in C function 'R_AllocStringBuffer'", "cannot allocate buffer",
    "cannot allocate memory", "not allocate%s memory", "not allocate space", "to allocate%s memory", "out of memory",
    "bad_alloc", "failed to map segment", "no space left on device"
  )
  # Look for them in English, and in whatever language the user's code has switched to.
  is_exhaustion <- function(message) {
    forms <- unique(c(exhaustion, gettext(exhaustion, domain = "R")))
    fixed_parts <- strsplit(tolower(forms), "%[0-9$.]*l*[a-z]")
    any(vapply(fixed_parts, function(parts) all(vapply(parts, grepl, NA, tolower(message), fixed = TRUE)), NA))
  }
  written <- namespaces <- character()
  opened <- c(file.path(getwd(), ".Rprofile"), path.expand("~/.Rprofile"))  # R has read these already.

  # source(), read.csv(), readRDS() and their like all open their files through these two.
  note_file <- function(path, mode) {
    path <- path.expand(path)
    if (!startsWith(path, "/")) path <- file.path(getwd(), path)
    if (grepl("[wa]", mode)) written <<- c(written, path) else opened <<- c(opened, path)
  }
  for (opener in c("file", "gzfile")) {
    noting <- bquote(.(note_file)(description, open))
    suppressMessages(trace(opener, noting, print = FALSE, where = baseenv()))
  }
  suppressMessages(trace("dyn.load", bquote(.(note_file)(x, "r")), print = FALSE, where = baseenv()))
  libraries <- function() unique(c(.libPaths(), path.expand(Sys.getenv("R_LIBS_USER"))))
  files_read <- function() {
    paths <- setdiff(opened, written)
    opened <<- character()
    for (folder in c(libraries(), R.home(), tempdir())) paths <- paths[!startsWith(paths, paste0(folder, "/"))]
    paths
  }
  # A package's DESCRIPTION has its version. Every library is listed, since a new copy may hide the present one.
  packages_loaded <- function() {
    new <- setdiff(loadedNamespaces(), namespaces)
    namespaces <<- c(namespaces, new)
    own_folders <- vapply(setdiff(new, "base"), function(name) getNamespaceInfo(name, "path"), "")
    file.path(c(own_folders, outer(libraries(), new, file.path)), "DESCRIPTION")
  }

  read_doubles <- function(count) readBin(requests, "double", count)
  read_array <- function() {
    shape <- read_doubles(2)
    if (shape[2] < 0) return(read_doubles(shape[1]))
    values <- read_doubles(prod(shape))
    dim(values) <- shape
    values
  }
  as_text <- function(codes) rawToChar(as.raw(codes))
  as_numbers <- function(values) {
    if (is.list(values) && !is.data.frame(values)) return(as.double(unlist(lapply(values, as_numbers))))
    if (is.factor(values)) values <- as.character(values)
    as.double(if (isS4(values) || is.data.frame(values)) as.matrix(values) else values)
  }
  defined <- function(name) exists(name, user, mode = "function", inherits = FALSE)
  # The code that r.py writes refers to the request's arrays by their place.
  evaluated <- function(code, arrays = list()) {
    eval(parse(text = as_text(code), encoding = "UTF-8"), list(arrays = arrays), baseenv())
  }
  cpu_seconds <- function() sum(proc.time()[-3], na.rm = TRUE)
  # Each run of the user's file starts from the state that R had at its start. Loaded packages stay. So do S4 classes
  # and generics, since R keeps its own records of them.
  variable_names <- function() {
    names <- grep("^[.](__|Random[.]seed$)", ls(user, all.names = TRUE), value = TRUE, invert = TRUE)
    Filter(function(name) !inherits(user[[name]], "genericFunction"), names)
  }
  start <- list(variables = mget(variable_names(), user), options = options(), kinds = RNGkind(), folder = getwd())
  return_to_start <- function() {
    rm(list = variable_names(), envir = user)
    list2env(start$variables, user)
    options(start$options[!mapply(identical, start$options, options()[names(start$options)])])
    setwd(start$folder)
  }
  # What a seed gives depends on the kinds of generator, which an earlier fit may have changed.
  kinds_of_file <- start$kinds
  seed_generator <- function(seed, kinds) suppressWarnings(set.seed(seed, kinds[1], kinds[2], kinds[3]))
  # Return the code of `_DEFAULTS` in r.py for a parameter of `fit`, or 0 if there is no such parameter.
  kind_of_default <- function(name) {
    arguments <- formals(user$fit)
    if (!name %in% names(arguments)) return(0)
    if (identical(arguments[[name]], quote(expr = ))) return(1)
    default <- arguments[[name]]
    if (is.numeric(default) || (is.call(default) && all(all.names(default) %in% c("-", "/", "*", "^", "(")))) return(2)
    if (any(vapply(as.list(default), is.character, NA))) 3 else 4
  }

  handlers <- list(
    load = function(model, path) {
      return_to_start()
      seed_generator(0, start$kinds)
      source(as_text(path), chdir = TRUE)
      kinds_of_file <<- RNGkind()
      for (name in c("fit", "predict_labels")) if (!defined(name)) stop("the file must define the function ", name)
      c(defined("predict_scores"), defined("linear_rule"))
    },
    defaults = function(model, names) vapply(evaluated(names), kind_of_default, 0),
    fit = function(model, seed, params, data, ...) {
      data <- evaluated(data, list(...))
      # The data are passed by name, so that no error message or stored call holds a whole matrix.
      symbols <- lapply(stats::setNames(nm = names(data)), as.name)
      arguments <- c(unname(symbols[1:2]), evaluated(params), symbols[-(1:2)])
      seed_generator(seed, kinds_of_file)
      started <- cpu_seconds()
      models[[model]] <- list(do.call(user$fit, arguments, envir = list2env(data, parent = user)))
      cpu_seconds() - started
    },
    labels = function(model, X) user$predict_labels(models[[model]][[1]], X),
    scores = function(model, X) {
      scores <- user$predict_scores(models[[model]][[1]], X)
      if (length(scores) > nrow(X) && !nrow(X) %in% c(1, NROW(scores))) stop("predict_scores must give a row for each row")
      scores
    },
    rule = function(model) user$linear_rule(models[[model]][[1]]),
    forget = function(model) if (exists(model, models, inherits = FALSE)) rm(list = model, envir = models)
  )

  send <- function(bytes) {
    writeBin(as.double(length(bytes)), answers)
    writeBin(bytes, answers)
  }
  while (length(header <- read_doubles(3)) == 3) {
    arrays <- lapply(seq_len(header[3]), function(i) read_array())
    error <- warnings <- character()
    numbers <- withCallingHandlers(
      tryCatch(
        as_numbers(do.call(handlers[[header[1]]], c(as.character(header[2]), arrays))),
        error = function(e) {
          error <<- paste(conditionMessage(e), "")
          as.double(is_exhaustion(error))
        }
      ),
      warning = function(w) {
        warnings <<- c(warnings, gsub("\\s+", " ", conditionMessage(w)))
        invokeRestart("muffleWarning")
      }
    )
    # mclapply() only warns of a worker that the system killed.
    if (length(lost <- grep("did not deliver (a )?result", warnings, value = TRUE))) {
      error <- lost[1]
      numbers <- 1
    }
    send(writeBin(numbers, raw()))
    for (lines in list(error, warnings, files_read(), packages_loaded())) send(charToRaw(paste(lines, collapse = "\n")))
    flush(answers)
  }
})
