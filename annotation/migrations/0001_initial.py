import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('collection', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Standing',
            fields=[
                ('sample', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to='collection.sample')),
                ('state', models.CharField(choices=[('untagged', 'Not tagged'), ('confirmed', 'Tagged'), ('disputed', 'Disputed'), ('cancelled', 'Cancelled')], default='untagged', max_length=10)),
                ('version', models.PositiveIntegerField(default=0)),
                ('confidence', models.FloatField(default=2.0)),
                ('first_by', models.BigIntegerField(null=True)),
                ('lot', models.PositiveSmallIntegerField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name='Policy',
            fields=[
                ('study', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to='collection.study')),
                ('share', models.PositiveSmallIntegerField(default=10, validators=[django.core.validators.MaxValueValidator(100)], verbose_name='Words that get a second annotator, in percent')),
                ('hide_suggestions', models.BooleanField(default=False, verbose_name='Hide suggestions in the second pass')),
            ],
        ),
        migrations.CreateModel(
            name='Annotation',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('version', models.PositiveIntegerField()),
                ('step', models.CharField(choices=[('first', 'First pass'), ('second', 'Second pass'), ('review', "Researcher's decision"), ('imported', 'Imported'), ('reopened', 'Reopened'), ('refused', 'Arrived too late')], max_length=10)),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('tags', models.JSONField()),
                ('suggested', models.BooleanField(default=False)),
                ('cancelled', models.CharField(blank=True, max_length=200)),
                ('superseded', models.BooleanField(default=False)),
                ('seconds', models.FloatField(default=0)),
                ('unchanged', models.BooleanField(null=True)),
                ('author', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('sample', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='annotations', to='collection.sample')),
                ('study', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='collection.study')),
            ],
        ),
        migrations.CreateModel(
            name='Lease',
            fields=[
                ('standing', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to='annotation.standing')),
                ('expires', models.DateTimeField()),
            ],
        ),
        migrations.AddField(
            model_name='standing',
            name='annotation',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.annotation'),
        ),
        migrations.AddField(
            model_name='standing',
            name='prompt',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='collection.prompt'),
        ),
        migrations.AddField(
            model_name='standing',
            name='study',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='collection.study'),
        ),
        migrations.CreateModel(
            name='Tally',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('hidden', models.BooleanField()),
                ('first', models.CharField(blank=True, max_length=4)),
                ('second', models.CharField(blank=True, max_length=4)),
                ('same', models.BooleanField()),
                ('count', models.PositiveSmallIntegerField(default=1)),
                ('sample', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='collection.sample')),
                ('study', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='collection.study')),
            ],
        ),
        migrations.AddIndex(
            model_name='annotation',
            index=models.Index(fields=['study', 'author', 'superseded', 'unchanged', 'seconds'], name='work_done'),
        ),
        migrations.AddConstraint(
            model_name='annotation',
            constraint=models.UniqueConstraint(fields=('sample', 'version'), name='one_history'),
        ),
        migrations.AddField(
            model_name='lease',
            name='holder',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddIndex(
            model_name='standing',
            index=models.Index(fields=['study', 'state', 'sample'], name='queue'),
        ),
        migrations.AddIndex(
            model_name='standing',
            index=models.Index(fields=['study', 'state', 'confidence'], name='queue_by_doubt'),
        ),
        migrations.AddIndex(
            model_name='standing',
            index=models.Index(fields=['prompt', 'state', 'sample'], name='prompt_queue'),
        ),
        migrations.AddIndex(
            model_name='standing',
            index=models.Index(fields=['prompt', 'state', 'confidence'], name='prompt_queue_by_doubt'),
        ),
        migrations.AddIndex(
            model_name='standing',
            index=models.Index(fields=['study', 'lot', 'first_by'], name='second_queue'),
        ),
        migrations.AddIndex(
            model_name='tally',
            index=models.Index(fields=['study', 'hidden', 'first', 'second', 'same', 'count'], name='sums'),
        ),
    ]
