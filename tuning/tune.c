/* gridwave-tune: sweeps the methods on this machine, and fits the rates of the cost models. */
#include "fit.h"
#include "report.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

static const char USAGE[] =
    "Usage: gridwave-tune [OPTION]... FILE\n"
    "Times Gridwave's methods on this machine, and writes the rates that fit them to FILE.\n"
    "Set GRIDWAVE_RATES=FILE to use them.\n\n"
    "  -d, --device cpu|gpu  default: the CPU, and the GPU if there is one\n"
    "  -j, --threads COUNT   default: all cores\n"
    "  -s, --seconds TIME    to sweep each device for; default 100\n"
    "      --seed NUMBER     of the problems; default 1\n"
    "  -t, --times FILE      write every method's measured and predicted times, as CSV\n"
    "  -h, --help\n";

typedef struct settings {
    gw_device only; /* or GW_DEVICE_AUTO for both */
    int threads;
    double seconds, seed;
    FILE *rates, *times;
} settings;

_Noreturn static void refuse(const char *what, const char *why) {
    fprintf(stderr, "gridwave-tune: %s: %s\n", what, why);
    exit(2);
}

static double number(const char *text, double most) {
    char *end;
    const double value = strtod(text, &end);
    if (*end || !(value > 0 && value <= most))
        refuse(text, "this is not a positive number of a sensible size");
    return value;
}

static FILE *create(const char *path) {
    FILE *file = fopen(path, "w");
    if (!file)
        refuse(path, strerror(errno));
    return file;
}

static gw_status tune(gw_context *context, const settings *asked, gw_rates *rates, sweep *results) {
    gw_device_info device = {0};
    GW_TRY(context->backend->describe(context, &device));
    char origin[256];
    snprintf(origin, sizeof origin, gw_on_cpu(context) ? "%s, %d threads" : "%s", device.name,
             context->threads);
    printf("Sweeping on %s for %g s\n", origin, asked->seconds);
    fflush(stdout);
    GW_TRY(run_sweep(context, asked->seconds, (uint64_t)asked->seed, results));
    printf("%d problems, with %d windows and grids. Time of the choice over that of the best:\n",
           results->problems, results->count);
    print_summary(context, results, "with the rates in use");
    *rates = *context->rates;
    GW_TRY(fit_rates(context, results, rates));
    print_summary(context, results, "with the new rates");
    printf("\n");
    write_rates(asked->rates, context, origin);
    if (asked->times)
        write_times(asked->times, context, results);
    return GW_OK;
}

static gw_status tune_device(gw_device device, const settings *asked) {
    gw_context *context;
    GW_TRY(gw_context_open(&(gw_options){.device = device, .threads = asked->threads}, &context));
    gw_rates rates;
    sweep results = {0};
    gw_status status = context->backend->enter(context);
    if (status == GW_OK)
        status = tune(context, asked, &rates, &results);
    context->backend->leave(context);
    context->backend->close(context);
    free(results.trials);
    return status;
}

int main(int count, char **arguments) {
    static const struct option options[] = {{"device", required_argument, NULL, 'd'},
                                            {"threads", required_argument, NULL, 'j'},
                                            {"seconds", required_argument, NULL, 's'},
                                            {"seed", required_argument, NULL, 'r'},
                                            {"times", required_argument, NULL, 't'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    settings asked = {.seconds = 100, .seed = 1};
    const char *times = NULL;
    for (int letter; (letter = getopt_long(count, arguments, "d:j:s:t:h", options, NULL)) != -1;) {
        if (letter == 'd' && strcmp(optarg, "cpu") != 0 && strcmp(optarg, "gpu") != 0)
            refuse(optarg, "the device must be cpu or gpu");
        else if (letter == 'd')
            asked.only = *optarg == 'c' ? GW_DEVICE_CPU : GW_DEVICE_GPU;
        else if (letter == 'j')
            asked.threads = (int)ceil(number(optarg, 1024));
        else if (letter == 's')
            asked.seconds = number(optarg, 3600);
        else if (letter == 'r')
            asked.seed = number(optarg, 1e15);
        else if (letter == 't')
            times = optarg;
        else
            return fputs(USAGE, letter == 'h' ? stdout : stderr), letter == 'h' ? 0 : 2;
    }
    if (optind != count - 1)
        return fputs(USAGE, stderr), 2;

    /* The rates gather in memory, so that a failure leaves an earlier file as it was. */
    char *text = NULL;
    size_t bytes = 0;
    const char *path = arguments[optind];
    FILE *output = fopen(path, "a");
    if (!output || !(asked.rates = open_memstream(&text, &bytes)))
        refuse(path, strerror(errno));
    asked.times = times ? create(times) : NULL;
    fputs(GW_RATES_HEADER "\n", asked.rates);
    if (asked.times)
        write_time_names(asked.times);
    for (gw_device device = GW_DEVICE_GPU; device >= GW_DEVICE_CPU; device--) {
        const gw_status status =
            !asked.only || asked.only == device ? tune_device(device, &asked) : GW_OK;
        if (status == GW_ERROR_NO_GPU && !asked.only)
            printf("No GPU: %s\n", gw_message());
        else if (status < GW_OK)
            refuse("tuning failed", gw_message());
    }
    fclose(asked.rates);
    output = freopen(path, "w", output);
    if (!output || fputs(text, output) < 0 || fclose(output) != 0)
        refuse(path, strerror(errno));
    if (asked.times && fclose(asked.times) != 0)
        refuse(times, strerror(errno));
    free(text);
    return 0;
}
