// Times the models of models.wppl. The first run of each warms V8 up, and is not reported.
const fs = require('fs');
const webppl = require('webppl');

global.data = JSON.parse(fs.readFileSync(process.argv[2]));
const models = fs.readFileSync(`${__dirname}/models.wppl`, 'utf8');
const mean = (law) => law.support().reduce((sum, value) => sum + value * Math.exp(law.score(value)), 0);

function report(workload, units, options, answerOf = mean) {
  let started;
  let isWarm = false;
  global.clock = {
    start() {
      started = process.cpuUsage();
    },
    stop(law) {
      const { user, system } = process.cpuUsage(started);
      const seconds = (user + system) / 1e6;
      if (isWarm) console.log(JSON.stringify({ workload, runner: 'WebPPL', units, seconds, answer: answerOf(law) }));
      isWarm = true;
    },
  };
  const runs = `repeat(4, function() { clock.start(); clock.stop(Infer(${options})); });`;
  webppl.prepare(webppl.compile(models + runs), () => {}).run();
}

report('enumerate', 1 << 18, "{method: 'enumerate', model: coins}");
report('rejection', 200000, "{method: 'rejection', samples: 200000, model: sprinkler}");
report('hmm', 55000, "{method: 'incrementalMH', samples: 50000, burn: 5000, model: hmm}");
report('loop-100-1000', 100000, "{method: 'SMC', particles: 1000, model: tracker}", (law) => law.normalizationConstant);
