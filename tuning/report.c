/* A choice's time is the mean of a type 1 and a type 2, since the planner gives both one window and
 * grid. Each has its own method, which is judged by the score that chose it. */
#include "report.h"

#include "fit.h"

/* How many times the best one's time the chosen takes. */
typedef struct excess {
    double sum, worst;
    const sample *worst_problem;
} excess;

static void add(excess *total, double ratio, const sample *problem) {
    total->sum += ratio;
    if (ratio > total->worst) {
        total->worst = ratio;
        total->worst_problem = problem;
    }
}

/* The measured gridding of a trial, with the methods that are chosen and with the best. */
typedef struct gridding_times {
    double chosen, best;
} gridding_times;

static gridding_times gridding_of(const gw_context *context, const trial *run) {
    const gw_job *job = &run->choice.job;
    gw_candidate chosen[2];
    gw_choose_methods(context, job, chosen);
    gridding_times times = {0, 0};
    for (int spreads = 0; spreads < 2; spreads++) {
        double best = INFINITY;
        for (const gw_candidate *each = run->candidates; each < run->candidates + run->count;
             each++) {
            const double seconds = gw_call_seconds(job, each, spreads);
            best = fmin(best, seconds);
            times.chosen += gw_same_method(each->method, chosen[spreads].method) ? seconds / 2 : 0;
        }
        times.best += best / 2;
    }
    return times;
}

enum {
    METHOD,
    WHOLE,
    AS_CHARGED,
    COMPARISONS
};

static void compare(const gw_context *context, const trial *first, const trial *end,
                    excess totals[COMPARISONS]) {
    double predicted = INFINITY, chosen[COMPARISONS] = {0},
           best[COMPARISONS] = {0, INFINITY, INFINITY};
    for (const trial *run = first; run < end; run++) {
        gw_choice choice = run->choice;
        gw_price(context, &choice);
        const gridding_times gridding = gridding_of(context, run);
        best[WHOLE] = fmin(best[WHOLE], gridding.best + run->fft);
        best[AS_CHARGED] =
            fmin(best[AS_CHARGED], gw_charge(context, &choice, gridding.best, run->fft));
        if (choice.cost.seconds < predicted) {
            predicted = choice.cost.seconds;
            best[METHOD] = gridding.best;
            chosen[METHOD] = gridding.chosen;
            chosen[WHOLE] = gridding.chosen + run->fft;
            chosen[AS_CHARGED] = gw_charge(context, &choice, gridding.chosen, run->fft);
        }
    }
    for (int i = 0; i < COMPARISONS; i++)
        add(&totals[i], chosen[i] / best[i], &first->problem);
}

void print_summary(const gw_context *context, const sweep *results, const char *title) {
    static const char *const labels[COMPARISONS] = {
        "method, on the chosen grid", "window, grid and method", "the same, with memory priced"};
    excess totals[COMPARISONS] = {0};
    const trial *end = results->trials + results->count;
    for (const trial *first = results->trials, *next = first; first < end; first = next) {
        while (next < end && next->number == first->number)
            next++;
        compare(context, first, next, totals);
    }
    printf("\n%-30s %7s %7s\n", title, "mean", "worst");
    for (int i = 0; i < COMPARISONS; i++)
        printf("  %-28s %+6.1f%% %+6.1f%%  %s\n", labels[i],
               100 * (totals[i].sum / results->problems - 1), 100 * (totals[i].worst - 1),
               totals[i].worst > 1 ? name_sample(totals[i].worst_problem).text : "");
}

void write_time_names(FILE *file) {
    fputs("problem,width,grid,group,method,spread,interpolate,set_up,fft,"
          "predicted_spread,predicted_interpolate,predicted_set_up,predicted_fft\n",
          file);
}

void write_times(FILE *file, const gw_context *context, const sweep *results) {
    const gw_gridding_table *gridding = gw_gridding_on(context);
    for (const trial *run = results->trials; run < results->trials + results->count; run++) {
        const gw_job *job = &run->choice.job;
        const gw_fourier_job fourier = gw_fourier_job_of(&run->choice, GW_ORDER_CENTERED);
        gw_candidate predicted[GW_MOST_CANDIDATES];
        gridding->list(context, job, predicted);
        for (int i = 0; i < run->count; i++) {
            const gw_candidate *measured = &run->candidates[i];
            fprintf(file,
                    "\"%s\",%d,%lldx%lldx%lld,%lld,%s,%.4g,%.4g,%.4g,%.4g,%.4g,%.4g,%.4g,%.4g\n",
                    name_sample(&run->problem).text, job->width, (long long)job->cells[0],
                    (long long)job->cells[1], (long long)job->cells[2], (long long)job->group,
                    gridding->describe(context, measured->method).text, measured->spread,
                    measured->interpolate, measured->set_up, run->fft, predicted[i].spread,
                    predicted[i].interpolate, predicted[i].set_up,
                    gw_fourier_on(context)->cost(context, &fourier).seconds);
        }
    }
}

void write_rates(FILE *file, const gw_context *context, const char *origin) {
    gw_rates rates = *context->rates;
    fprintf(file, "# %s\n", origin);
    for (const gw_rate_name *rate = gw_rate_names; rate->name; rate++)
        if (is_own_rate(context, rate))
            fprintf(file, "%s %.4g\n", rate->name, *gw_rate_at(&rates, rate));
}
