import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import weka.classifiers.AbstractClassifier;
import weka.core.Instances;
import weka.core.Utils;
import weka.core.converters.ConverterUtils.DataSource;
import weka.experiment.ClassifierSplitEvaluator;

/**
 * Cross-validates on request, so that one warm JVM serves a whole benchmark.
 *
 * <p>A request is one line of tab-separated fields: file, class attribute, classifier with its
 * options, repeats, most seconds, most rows. The answer is a "fold" line for each fold, then
 * "done" with the CPU seconds, or "failed" with the reason. Only this thread's time counts, so
 * Weka is not charged for garbage collection or compiling.
 */
public class WekaDriver {
  static final int FOLDS = 10;
  static final String[] MEASURES = {
    "Percent_correct", "Kappa_statistic", "Mean_absolute_error", "Root_mean_squared_error",
    "Relative_absolute_error", "Root_relative_squared_error"
  };

  public static void main(String[] arguments) throws Exception {
    var requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    String loaded = null;
    Instances data = null;
    for (String line; (line = requests.readLine()) != null; ) {
      String[] fields = line.split("\t");
      try {
        if (!fields[0].equals(loaded)) {
          data = new DataSource(fields[0]).getDataSet();
          loaded = fields[0];
        }
        data.setClass(data.attribute(fields[1]));
        Instances rows = sample(data, Integer.parseInt(fields[5]));
        crossValidate(rows, fields[2], Integer.parseInt(fields[3]), Double.parseDouble(fields[4]));
      } catch (Exception error) {
        System.out.println("failed " + error.toString().replace('\n', ' '));
      }
    }
  }

  static Instances sample(Instances data, int mostRows) {
    if (data.numInstances() <= mostRows) {
      return data;
    }
    Instances shuffled = new Instances(data);
    shuffled.randomize(new Random(0));
    return new Instances(shuffled, 0, mostRows);
  }

  static double cpuSeconds() {
    return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() / 1e9;
  }

  static void crossValidate(Instances data, String command, int repeats, double mostSeconds)
      throws Exception {
    String[] words = Utils.splitOptions(command);
    var evaluator = new ClassifierSplitEvaluator();
    evaluator.setNoSizeDetermination(true);
    evaluator.setClassifier(
        AbstractClassifier.forName(words[0], Arrays.copyOfRange(words, 1, words.length)));
    List<String> names = Arrays.asList(evaluator.getResultNames());

    Object[][] results = new Object[repeats * FOLDS][];
    Instances shuffled = null;
    Random random = null;
    int done = 0;
    double started = cpuSeconds();
    do {
      int fold = done % FOLDS;
      if (fold == 0) {
        random = new Random(done / FOLDS + 1);
        shuffled = new Instances(data);
        shuffled.randomize(random);
        shuffled.stratify(FOLDS);
      }
      results[done++] =
          evaluator.getResult(shuffled.trainCV(FOLDS, fold, random), shuffled.testCV(FOLDS, fold));
    } while (done < results.length && cpuSeconds() - started < mostSeconds);
    double seconds = cpuSeconds() - started;

    for (int index = 0; index < done; index++) {
      var line = new StringBuilder("fold");
      for (String measure : MEASURES) {
        line.append(' ').append(results[index][names.indexOf(measure)]);
      }
      System.out.println(line);
    }
    System.out.println("done " + seconds);
  }
}
